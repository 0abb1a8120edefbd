// The list of languages.

import { connection } from "./connection.js";
import { byId } from "./dom.js";
import { starterOf } from "./starters.js";
import { workspace } from "./workspace.js";

const select = byId("language", HTMLSelectElement);

/** @param {{language: string, version: string}} choice */
const titleOf = ({ language, version }) => `${starterOf(language).title} ${version}`;

const offered = () =>
  [...(connection.languages ?? [])].sort(
    (a, b) =>
      starterOf(a.language).title.localeCompare(starterOf(b.language).title) ||
      b.version.localeCompare(a.version, "en", { numeric: true }),
  );

/** The user's choice, or the nearest that this key is offered. */
export function chosenLanguage() {
  const all = offered();
  const versions = all.filter(({ language }) => language === workspace.language);
  const fallback = versions.at(0) ?? all.find(({ language }) => language === "python3") ?? all.at(0);
  return versions.find(({ version }) => version === workspace.version) ?? fallback;
}

function show() {
  const all = offered();
  const chosen = chosenLanguage();
  select.disabled = !chosen;
  select.replaceChildren(...all.map((each) => new Option(titleOf(each), undefined, false, each === chosen)));
  if (chosen) workspace.choose(chosen);
  else select.append(new Option(connection.languages ? "No languages" : starterOf(workspace.language).title));
}

export function startPicker() {
  select.addEventListener("change", () => workspace.choose(offered()[select.selectedIndex]));
  connection.addEventListener("change", show);
  workspace.addEventListener("change", () => {
    const chosen = chosenLanguage();
    if (chosen) select.selectedIndex = offered().indexOf(chosen);
  });
  show();
}
