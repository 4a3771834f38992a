// An agent must get the text that the person who started the work saw, and nothing more.
// Where GitHub's reading is in doubt, text is dropped rather than kept.
import { withoutInvisible, withUnixNewlines } from "./characters.ts";
import { type Block, blocksOf, codeSpansOf, type Range } from "./markdown.ts";

/** What a person sees of `markdown` on GitHub, still as Markdown, and whether anything was left out. */
export function visibleText(markdown: string): { text: string; hidden: boolean } {
  const source = withUnixNewlines(markdown).replace(/^\uFEFF/, "");
  const text = withoutInvisible(withoutHiddenMarkup(source));
  return { text, hidden: text !== source };
}

function withoutHiddenMarkup(source: string): string {
  const blocks = blocksOf(source, { html: true });
  if (!blocks) return withoutAnythingHideable(source);
  // After a footnote's definition, which the parser does not know, indented text is not code.
  const firstFootnote = /\[\^[^\s[\]]+\]:/.exec(source)?.index ?? Infinity;
  const mayBeFootnote = ({ kind, start, end }: Block) =>
    kind === "code" && start > firstFootnote && /^[ >]*(?:\t| {4})/.test(source.slice(start, end));
  const comments = blocks.flatMap((block) =>
    commentsIn(source, mayBeFootnote(block) ? { ...block, kind: "html" } : block),
  );
  const labels = labelsUsed(source, blocks, comments);
  return cut(source, [...comments, ...blocks.flatMap((block) => unusedDefinitions(source, block, labels))]);
}

/** For text that cannot be parsed: nothing counts as code, and no definition as used. */
function withoutAnythingHideable(source: string): string {
  const paragraphs = cut(source, commentsIn(source, { kind: "html", start: 0, end: source.length })).split(
    "\n\n",
  );
  return paragraphs.map((text) => (text.includes("]:") ? text.split("[", 1)[0] : text)).join("\n\n");
}

function cut(source: string, ranges: Range[]): string {
  let result = "";
  let position = 0;
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    result += source.slice(position, start);
    position = Math.max(position, end);
  }
  return result + source.slice(position);
}

/** Comments, and what a browser takes for one: `<?...?>`, `<![CDATA[...]]>` and `<!WORD ...>`. */
function commentsIn(source: string, block: Block): Range[] {
  if (block.kind === "code") return [];
  const text = source.slice(block.start, block.end);
  const spans = block.kind === "text" ? codeSpansOf(source, block, { html: true }).reverse() : [];
  const comments: Range[] = [];
  const neverClosed = new Set<string>();
  for (const match of text.matchAll(/<(?:!--|\?|!\[CDATA\[|![A-Za-z])/g)) {
    const start = block.start + match.index;
    while ((spans.at(-1)?.end ?? Infinity) <= start) spans.pop();
    if (start < (comments.at(-1)?.end ?? 0) || start >= (spans.at(-1)?.start ?? Infinity)) continue;
    const closer = { "<!--": "-->", "<?": "?>", "<![CDATA[": "]]>" }[match[0]] ?? ">";
    // Only at the start of a word is a backslash sure to be an escape, and not the end of a URL.
    const escaped = /^[ \n]?\\$/.test(text.slice(Math.max(0, match.index - 2), match.index));
    if (neverClosed.has(closer) || (escaped && block.kind !== "html")) continue;

    const close = text.indexOf(closer, match.index + 2);
    if (close >= 0) comments.push({ start, end: block.start + close + closer.length });
    // In a paragraph an unclosed comment shows as typed. In raw HTML it hides all that follows.
    else if (block.kind !== "html") neverClosed.add(closer);
    else comments.push({ start, end: source.length });
  }
  return comments;
}

function labelOf(typed: string): string {
  return typed.trim().replace(/\s+/g, " ").toLowerCase();
}

const FOOTNOTE = /^[ >]*\[(\^[^\s[\]]+)\]:/gm;

/** The labels that visible prose refers to. */
function labelsUsed(source: string, blocks: Block[], comments: Range[]): Set<string> {
  const code = blocks.flatMap((block) =>
    block.kind === "text" ? codeSpansOf(source, block, { html: true }) : [block],
  );
  const prose = cut(source, [...code, ...comments]).replace(FOOTNOTE, "");
  return new Set(
    Array.from(prose.matchAll(/(?<!\\)\[([^[\]]+)\](?!\()/g), (match) => labelOf(match[1] ?? "")),
  );
}

/** Takes each label out of `unclaimed`, as only its first definition counts. */
function unusedDefinitions(source: string, block: Block, unclaimed: Set<string>): Range[] {
  const text = source.slice(block.start, block.end);
  if (block.kind === "definition") {
    const label = text.slice(text.indexOf("[") + 1, text.indexOf("]"));
    return unclaimed.delete(labelOf(label)) ? [] : [block];
  }
  if (block.kind !== "text") return [];
  const footnotes = [...text.matchAll(FOOTNOTE)];
  return footnotes.flatMap((note, index) => {
    const end = block.start + (footnotes[index + 1]?.index ?? text.length);
    return unclaimed.delete(labelOf(note[1] ?? "")) ? [] : [{ start: block.start + note.index, end }];
  });
}
