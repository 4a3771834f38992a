import fc from "fast-check";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

const PIECES = [
  ...[
    "\n",
    "\n\n",
    " ",
    "    ",
    "`",
    "``",
    "```",
    "\n```\n",
    "~~~",
    "> ",
    "- ",
    "# ",
    "\\",
    "[",
    "](",
    ")",
    "a",
  ],
  ...[
    "[a]: b",
    "<div>",
    "<!-- secret -->",
    " @ann",
    " &#64;ann",
    " fixes #1",
    "![a](http://b.test/c)",
    "é😀",
  ],
];

/** Short documents in which syntax collides. */
export const tangledMarkdown = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 16, size: "max" });

/** Every node, as a parser other than the product's reads the text. */
export function nodesOf(markdown: string): Nodes[] {
  const flatten = (node: Nodes): Nodes[] => [
    node,
    ...("children" in node ? node.children.flatMap(flatten) : []),
  ];
  return flatten(fromMarkdown(markdown));
}

/** What would act, load or hide if the text were published with more after it. */
export function liveParts(markdown: string): string[] {
  const nodes = nodesOf(`${markdown}\n\nThe end`);
  const live = nodes.filter((node) =>
    node.type === "text"
      ? /(?<![a-z\d])@ann|\bfixes #1/.test(node.value)
      : ["html", "image", "imageReference", "definition"].includes(node.type),
  );
  return [...live.map((node) => node.type), ...(nodes.at(-1)?.type === "text" ? [] : ["open fence"])];
}
