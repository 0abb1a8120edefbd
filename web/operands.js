// The files that the words of a command name.

import { workspace } from "./workspace.js";

/** The words do not fit the command's usage. */
export class UsageError extends Error {}

/** @param {string} path */
export const plainPath = (path) => path.replace(/^(\.[/\\]|\/box\/)/, "");

/** @param {string} path */
export const stemOf = (path) => path.replace(/\.[^./]*$/, "");

/**
 * As it must be typed.
 * @param {string} word
 */
export const quoted = (word) => word.replace(/[\s'"\\&;|<>$`()#]/g, "\\$&");

/** @param {string} path */
export const fileAt = (path) => workspace.project.files.find(({ name }) => name === plainPath(path));

/** @param {string} path */
export function findFile(path) {
  if (path.startsWith("-")) throw new UsageError();
  const file = fileAt(path);
  if (file) return file;
  const wanted = stemOf(plainPath(path)).toLowerCase();
  const near = workspace.project.files.find(({ name }) => stemOf(name).toLowerCase() === wanted);
  const advice = near ? `Did you mean ${near.name}?` : "ls lists the files, and each language has its own.";
  throw new Error(`There is no file named ${plainPath(path)}. ${advice}`);
}

/**
 * Here `*` stands for any part of a name.
 * @param {string[]} paths
 */
export function findFiles(paths) {
  return paths.flatMap((path) => {
    const parts = plainPath(path).split("*").map((part) => part.replace(/[$()+.?[\\\]^{|}]/g, "\\$&"));
    const pattern = new RegExp(`^${parts.join("[^/]*")}$`, "s");
    const found = workspace.project.files.filter(({ name }) => pattern.test(name));
    return found.length ? found : findFile(path);
  });
}
