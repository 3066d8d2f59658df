/** A photo as an image element. Its URL names the content, so no cache can show one it replaced. */

import { api, toQuery, withId } from "../server/api.js";
import { rooted } from "../server/root.js";
import { server } from "../server/status.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** Every browser shows these, and upright. */
const SHOWN_AS_STORED = ["image/jpeg", "image/gif"];

/** Where an answer gives no hash, the time has the browser ask again. */
const urlOf = (path, { id, sha256 }) =>
  rooted(withId(path, id)) + toQuery({ v: sha256?.slice(0, 16) ?? Date.now() });

export const fileUrl = (image) => urlOf("/v1/files", image);

export const fullUrl = (image) =>
  SHOWN_AS_STORED.includes(image.media_type) ? fileUrl(image) : urlOf("/v1/previews", image);

const missing = () => h("span.missing", icon("gallery"), "No preview");

/** One that failed for want of a server is asked for again when that returns. */
function picture(src, props) {
  const onerror = () => {
    const standIn = missing();
    image.replaceWith(standIn);
    server.addEventListener("back", () => standIn.replaceWith(picture(src, props)), { once: true });
  };
  const image = h("img", { ...props, src, onerror });
  return image;
}

export const thumbnail = (image) =>
  picture(urlOf("/v1/thumbnails", image), { alt: image.id, loading: "lazy" });

export const fullImage = (image) => picture(fullUrl(image), { alt: image.id });

const previews = new WeakMap();

/** A file of the visitor's, as the server reads it: the boxes that it finds are on that picture. */
export function preview(file) {
  const image = h("img", { alt: file.name });
  if (!previews.has(file)) {
    const made = api("POST", "/v1/previews", { image: file, patience: 10 });
    previews.set(file, made.then(URL.createObjectURL));
  }
  previews.get(file).then(
    (src) => (image.src = src),
    () => {
      previews.delete(file);
      image.replaceWith(missing());
    },
  );
  return image;
}
