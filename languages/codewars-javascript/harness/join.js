// Joins a kata's files into one script, even if several declare the same name.
"use strict";
const acorn = require("acorn");
const fs = require("fs");

function boundNames(node) {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "VariableDeclaration":
      return node.declarations.flatMap(boundNames);
    case "VariableDeclarator":
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return boundNames(node.id);
    case "ObjectPattern":
      return node.properties.flatMap((property) => boundNames(property.value ?? property));
    case "ArrayPattern":
      return node.elements.flatMap(boundNames);
    case "AssignmentPattern":
      return boundNames(node.left);
    case "RestElement":
      return boundNames(node.argument);
    default:
      return [];
  }
}

// Each file must parse alone, so that an open comment or a `return` cannot swallow the next.
function read(path) {
  const text = fs.readFileSync(path, "utf8").replace(/^\uFEFF?#!/, "//");
  try {
    return { text, names: acorn.parse(text, { ecmaVersion: "latest" }).body.flatMap(boundNames) };
  } catch (error) {
    console.error(`${path}: ${error}`);
    process.exit(1);
  }
}

// A file that repeats a name gets an inner scope. Its other names are lent to the global object,
// where the files before it still find them.
module.exports = function join(paths) {
  const declared = new Set();
  let script = "";
  let closing = "";
  for (const { text, names } of paths.map(read)) {
    if (closing || names.some((name) => declared.has(name))) {
      const lent = [...new Set(names)].filter((name) => !declared.has(name) && !(name in globalThis));
      const accessors = lent.map(
        (name) => `get ${name}() { return ${name}; }, set ${name}(${name}_) { ${name} = ${name}_; }`,
      );
      script += `(() => { __kataLend({ ${accessors.join(", ")} }); `;
      closing += "})();";
    }
    script += `${text}\n;`;
    names.forEach((name) => declared.add(name));
  }
  return script + closing;
};

globalThis.__kataLend = (names) => Object.defineProperties(globalThis, Object.getOwnPropertyDescriptors(names));
