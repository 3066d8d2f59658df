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
