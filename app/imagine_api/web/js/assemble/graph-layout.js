// Where a graph's nodes go: as the object is seen, so that the graph looks like it, then nudged apart.

const ROUNDS = 120;
const MARGIN = 5;
const GAP_BUDGET = 160; // shared among the nodes, so that a small graph has room to show its short edges

/** Gives each of `boxes` (`{ center, width, height }`) an `x` and a `y` inside the area. */
export function layOut(boxes, { yaw, pitch }, area) {
  for (const box of boxes) {
    const [x, y, z] = box.center;
    box.x = x * Math.cos(yaw) - z * Math.sin(yaw);
    box.y = (x * Math.sin(yaw) + z * Math.cos(yaw)) * Math.sin(pitch) - y * Math.cos(pitch);
  }
  for (const [axis, side] of [
    ["x", "width"],
    ["y", "height"],
  ]) {
    const values = boxes.map((box) => box[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max(...boxes.map((box) => box[side])) / 2 + MARGIN;
    for (const box of boxes)
      box[axis] = margin + (area[side] - 2 * margin) * (high > low ? (box[axis] - low) / (high - low) : 0.5);
  }
  const gap = Math.min(16, GAP_BUDGET / boxes.length);
  for (let round = 0; round < ROUNDS; round++) {
    boxes.forEach((box, index) => boxes.slice(index + 1).forEach((other) => separate(box, other, gap)));
    for (const box of boxes) {
      box.x = Math.min(Math.max(box.x, box.width / 2 + 1), area.width - box.width / 2 - 1);
      box.y = Math.min(Math.max(box.y, box.height / 2 + 1), area.height - box.height / 2 - 1);
    }
  }
}

function separate(one, other, gap) {
  const overlap = (axis, side) => (one[side] + other[side]) / 2 + gap - Math.abs(one[axis] - other[axis]);
  const [across, down] = [overlap("x", "width"), overlap("y", "height")];
  if (across <= 0 || down <= 0) return;
  const [axis, depth] = across < down ? ["x", across] : ["y", down];
  const push = (one[axis] < other[axis] ? -depth : depth) / 2;
  one[axis] += push;
  other[axis] -= push;
}
