// Making elements. Text only ever becomes a text node, so a file's name cannot become markup.

const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== undefined && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

export function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `/static/icons.svg#${name}` }));
}

export function iconButton(name, label, onclick, attributes = {}) {
  return html("button", { class: "quiet", "aria-label": label, title: label, onclick, ...attributes }, icon(name));
}

/** A user's name for something, cut short where there is no room. */
export const named = (name) => html("span", { class: "name", title: name }, name);

export const press = (element, pressed) => element.setAttribute("aria-pressed", pressed);

/** Makes a long list one stop for the Tab key, with the arrow keys moving inside it. */
export function rove(items) {
  items.forEach((item, index) => {
    item.tabIndex = index ? -1 : 0;
    item.onfocus = () => items.forEach((other) => (other.tabIndex = other === item ? 0 : -1));
    item.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      items.at((index + ARROWS[event.key]) % items.length).focus();
    };
  });
}
