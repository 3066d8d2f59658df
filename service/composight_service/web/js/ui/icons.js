/** Line icons on a grid of 24, each one path. */

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${circle(11, 11, 6.5)}M16 16l4.5 4.5`,
  recognise: `M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4${circle(12, 12, 3.5)}`,
  gallery: `M4 4h16v16H4zM4 17l5-5 4 4 2.5-2.5L20 18${circle(15, 9, 1.2)}`,
  label: `M4 4h8l8.5 8.5-8 8L4 12z${circle(8.5, 8.5, 1)}`,
  train: "M4 4v16h16M8 15l4-4 3 2 5-6",
  camera: `M3 8h4l2-3h6l2 3h4v11H3z${circle(12, 13, 3.2)}`,
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  folder: "M3 5h6l2 3h10v11H3z",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  box: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4",
  check: "M5 12.5l4.5 4.5L19 7",
  left: "M14 6l-6 6 6 6",
  right: "M10 6l6 6-6 6",
  save: "M6 4h12v16l-6-4-6 4z",
  alert: `${circle(12, 12, 9)}M12 7.5V13M12 16.4v.1`,
  key: `${circle(8, 15, 4)}M11 12l8-8M16 7l3 3`,
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  filter: "M4 7h16M7 12h10M10 17h4",
};

const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
