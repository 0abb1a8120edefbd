// Starts the parts of the page, and shows the view that the address names.

import { startConnection } from "./connection.js";
import { refreshDashboard, startDashboard } from "./dashboard.js";
import { byId } from "./dom.js";
import { startEditor } from "./editor.js";
import { startFiles } from "./files.js";
import { startPicker } from "./picker.js";
import { startPlayground } from "./playground.js";
import { startTerminal } from "./terminal.js";

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.getAttribute("href") === location.hash) ?? links[0];
  const view = current.getAttribute("href")?.slice(1) ?? "";
  for (const link of links) link.removeAttribute("aria-current");
  current.setAttribute("aria-current", "page");
  for (const pane of document.querySelectorAll("section")) pane.hidden = !pane.dataset.views?.split(" ").includes(view);
  document.body.dataset.view = view;
  document.title = `${current.textContent} · Squashbox`;
  if (view === "terminal") byId("line", HTMLTextAreaElement).focus();
  refreshDashboard();
}

startPicker();
startFiles();
startEditor();
startPlayground();
startTerminal();
startDashboard();
addEventListener("hashchange", showView);
showView();
startConnection();
