// The API key: kept for the tab, or on request for the device, and asked for when the server wants one.

import { byId } from "./dom.js";

const NAME = "imagine.key";
let asking = null;

export const currentKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

/** Resolves to whether a key was given. Requests that were refused together share one dialog. */
export function askForKey(refused) {
  asking ??= new Promise((resolve) => {
    const dialog = byId("key-dialog");
    byId("key-note").textContent = refused
      ? "The server did not accept that key. Try another."
      : "Whoever runs the server can give you one.";
    dialog.returnValue = byId("key").value = "";
    dialog.onclose = () => {
      asking = null;
      if (dialog.returnValue) store(byId("key").value.trim(), byId("remember-key").checked);
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

function forget() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(NAME);
}

function store(key, lasting) {
  forget();
  (lasting ? localStorage : sessionStorage).setItem(NAME, key);
  byId("forget-key").hidden = false;
}

byId("forget-key").hidden = !currentKey();
byId("forget-key").onclick = () => {
  forget();
  location.assign("/");
};
