// Reads a file in hexadecimal from each line, and answers with a line of what the Khronos validator finds in it.
const { validateBytes } = require("gltf-validator");

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  validateBytes(new Uint8Array(Buffer.from(line, "hex")))
    .then((report) => report.issues.messages, (error) => [{ severity: 0, code: String(error) }])
    .then((issues) => console.log(JSON.stringify(issues)));
});
