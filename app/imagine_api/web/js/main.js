import { followAddress } from "./address.js";
import { openAssembly } from "./assemble/view.js";
import { icon } from "./dom.js";
import { openCollection } from "./reassemble/view.js";

for (const button of document.querySelectorAll("[data-icon]")) {
  button.prepend(icon(button.dataset.icon));
  button.title = button.ariaLabel ?? "";
}
followAddress({ assemble: openAssembly, reassemble: openCollection });
