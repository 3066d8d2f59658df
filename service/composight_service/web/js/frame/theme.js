/** Light or dark: as the system has it, until the user chooses the other. */

const root = document.documentElement;

export function restoreTheme() {
  const theme = localStorage.getItem("theme");
  if (theme) root.dataset.theme = theme;
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", root.dataset.theme);
}
