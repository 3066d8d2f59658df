/** Builds elements. Strings become text nodes, so nobody's text is ever read as HTML. */

/** `h("a.button", { href, onclick }, "Text")`. False and null props and children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(props)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(classes, onclick, ...children) {
  return h(`button.button${classes}`, { type: "button", onclick }, children);
}

/** A submit handler that keeps the browser from leaving the page. */
export const submits = (handler) => (event) => {
  event.preventDefault();
  handler();
};

/** Opens a modal dialog, which is removed when it closes. */
export function openDialog(selector, label, ...children) {
  const dialog = h(selector, { "aria-label": label, onclose: () => dialog.remove() }, children);
  // The second half of a double click on what opened it must not choose anything in it.
  let pressed = false;
  const guard = (event) => {
    pressed ||= event.detail === 1;
    if (pressed || !event.detail) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["mousedown", "click"])
    dialog.addEventListener(type, guard, { capture: true });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Hands out signals. Each aborts the one before it, so a slow old answer is never shown. */
export function latest(lifetime) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([lifetime, controller.signal]);
  };
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export const isTextField = (element) =>
  element.matches?.("textarea, select, input:not([type=radio], [type=checkbox], [type=file])");

/** Makes `parent` hold these nodes. Those that it has stay put, and so keep the focus. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Calls `work` once, this long after the first of any number of calls. */
export function gathered(seconds, work) {
  let timer = null;
  return () => {
    timer ??= setTimeout(() => {
      timer = null;
      work();
    }, 1000 * seconds);
  };
}
