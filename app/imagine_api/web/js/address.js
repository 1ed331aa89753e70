// The address bar says what is open, as `#view/id`, so that reloading, bookmarks and the Back button work.

import { byId } from "./dom.js";

/** Notes what a view has open, without opening it again. */
export function remember(view, id, { replace = false } = {}) {
  const hash = id ? `#${view}/${id}` : `#${view}`;
  byId(`${view}-tab`).hash = hash;
  if (!byId(view).hidden && location.hash !== hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
}

/** `views` maps each view's name to the function that opens an id in it, or nothing. */
export function followAddress(views) {
  const open = () => {
    const [, asked, id = null] = /^#(\w+)(?:\/([\w-]+))?$/.exec(location.hash) ?? [];
    const view = Object.hasOwn(views, asked) ? asked : Object.keys(views)[0];
    for (const name of Object.keys(views)) {
      byId(name).hidden = name !== view;
      byId(`${name}-tab`).setAttribute("aria-current", name === view);
    }
    remember(view, id, { replace: true });
    views[view](id);
  };
  addEventListener("hashchange", open);
  open();
}
