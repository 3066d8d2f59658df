/** Turns what was picked or dropped into a list of `{ id, read() }`. An id is the file's path. */

/** What operating systems leave in folders, and nobody means to add. */
const LITTER = [
  /\/(\.|Thumbs\.db$|desktop\.ini$)/i,
  /\/(@(eaDir|tmp|sharesnap|Recycle|Recently-Snapshot)|[#~](recycle|snapshot))\//i,
  /\/(__MACOSX|\$RECYCLE\.BIN|System Volume Information|lost\+found|[^/]*\.lrdata)\//i,
];
const isLitter = (path) => LITTER.some((pattern) => pattern.test(path));

export function pickedFiles(files) {
  return [...files]
    .map((file) => ({ id: file.webkitRelativePath || file.name, read: async () => file }))
    .filter(({ id }) => !isLitter(id));
}

export async function droppedFiles(transfer) {
  // The browser empties the transfer at the first await.
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return pickedFiles(transfer.files).map(namePasted);
  return (await Promise.all(entries.map(walk))).flat();
}

/** Browsers call every pasted picture image.png. */
function namePasted(file) {
  const stamp = new Date().toISOString().replace(/\D/g, "");
  return file.id === "image.png" ? { ...file, id: `pasted-${stamp}.png` } : file;
}

async function walk(entry) {
  const id = entry.fullPath.slice(1);
  if (isLitter(id)) return [];
  if (entry.isFile) return [{ id, read: () => new Promise((...ends) => entry.file(...ends)) }];
  const [reader, children] = [entry.createReader(), []];
  for (;;) {
    // Each call gives at most a hundred.
    const some = await new Promise((...ends) => reader.readEntries(...ends));
    if (!some.length) return (await Promise.all(children.map(walk))).flat();
    children.push(...some);
  }
}
