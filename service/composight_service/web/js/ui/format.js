/** Numbers and dates as the page writes them. */

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;

export const signed = (value) => value.toFixed(2).replace("-", "−");

export const moment = (text) =>
  new Date(text).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const dimensions = ({ width, height, size }) =>
  `${number(width)} × ${number(height)}, ${number(Math.ceil(size / 1000))} kB`;

/** A value of someone's metadata, which may be any JSON. */
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
