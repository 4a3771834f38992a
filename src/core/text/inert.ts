// Makes text from an agent or a log safe to publish under Factory's name.
// Most syntax is broken with a zero-width space, which looks the same in prose and in code. So text
// that may or may not be code is simply treated as prose, and nothing rests on guessing right.
import stripAnsi from "strip-ansi";
import { withoutInvisible, withUnixNewlines } from "./characters.ts";
import { blocksOf, codeSpansOf, mapOutside } from "./markdown.ts";

const BREAK = "\u200B";

// The words of GitHub's "Linking a pull request to an issue". "Fixes issue #1" closes nothing.
const KEYWORD = /(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z\d])/;
const REFERENCE =
  /(?:[a-z\d][\w./\\-]{0,140})?#\d|GH\\?-\d|(?:[^[\]\n]{1,200}\]\(<?)?(?:https?\\?:|www\.|github\.)\S{1,300}?\/(?:issues|pull)\\?\/\d/;
const CLOSING = new RegExp(
  `(${KEYWORD.source}[*_~:]{0,8})(?=[\\s:*_~>\\\\([<]*(?![\\s:*_~>\\\\([<])(?:${REFERENCE.source}))`,
  "gi",
);

/** An `@` after a letter or digit is part of an email address or a version, and notifies nobody. */
const MENTION = /(?<![a-z\d])@(?=[a-z\d])/gi;

/**
 * Markdown that mentions nobody, closes nothing, commands nothing, loads nothing and hides nothing.
 * Put it between blank lines: joined to other text on its first line, its code may stop being code.
 */
export function inert(markdown: string): string {
  const text = printable(markdown).trim();
  const blocks = blocksOf(text, { html: false });
  if (!blocks) return codeBlock(text);
  const code = blocks.flatMap((block) =>
    block.kind === "code" ? [block] : codeSpansOf(text, block, { html: false }),
  );
  const safe = withoutMarkers(mapOutside(text, code, inertProse));
  const openFence = blocks.at(-1)?.openFence;
  return openFence ? `${safe}\n${openFence}` : safe;
}

/** One inert line, for a title, a table cell or the middle of a sentence. */
export function inertLine(text: string): string {
  const line = printable(text).replace(/\s+/g, " ").trim();
  // The text around it decides what is code, so none of it counts as code.
  return inertProse(withoutSkips(line))
    .replace(/\\?\|/g, "\\|")
    .replace(/^[>*+\d.) -]*(?=```|~~~)/, `${BREAK}$&`);
}

/** A commit message that closes nothing, mentions nobody and lets CI run. Harmless text is unchanged. */
export function inertCommitMessage(text: string): string {
  return withoutSkips(withoutClosing(withoutInvisible(stripAnsi(text)))).replace(MENTION, `@${BREAK}`);
}

/** Markers that keep CI from running. A title needs this too, as a squash merge makes it a message. */
function withoutSkips(text: string): string {
  return text
    .replace(/\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi, "($1)")
    .replace(/\*{3}NO_CI\*{3}/gi, "(no ci)")
    .replace(/^([ \t]*skip)-(checks[ \t]*:)/gim, "$1 $2");
}

/** A fenced block that shows any text, such as a log, without its colours and control characters. */
export function codeBlock(text: string): string {
  const content = withoutMarkers(printable(text)).trimEnd();
  const fence = backticksBeyond(content, 3);
  return `${fence}\n${content}\n${fence}`;
}

/** Inline code that shows any text on one line. In a table cell, a `|` still needs its backslash. */
export function codeSpan(text: string): string {
  const content = withoutMarkers(printable(text)).replaceAll("\n", " ") || " ";
  const fence = backticksBeyond(content, 1);
  const padding = /^[` ]|[` ]$/.test(content) && /[^ ]/.test(content) ? " " : "";
  return `${fence}${padding}${content}${padding}${fence}`;
}

/** GitHub's parser stops counting backticks at 80 and a fence at 255, so longer runs are broken up. */
function printable(text: string): string {
  return withoutInvisible(withUnixNewlines(stripAnsi(text.toWellFormed()))).replace(
    /`{64}(?=`)|~{200}(?=~)/g,
    `$&${BREAK}`,
  );
}

function backticksBeyond(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

/** Our own markers are looked for in the raw text, so they must not appear even in code. */
function withoutMarkers(text: string): string {
  return text.replace(/<(?=!--\s*factory)/gi, `<${BREAK}`);
}

function withoutClosing(text: string): string {
  return text.replace(CLOSING, (keyword: string, _, index: number) =>
    /\s/.test(text[index + keyword.length] ?? "") ? `${keyword} issue` : `${keyword} issue `,
  );
}

function inertProse(prose: string): string {
  return (
    withoutClosing(prose)
      // A break would spoil a link such as https://www.npmjs.com/package/@types/node.
      .replace(/https?:\/\/\S+/gi, (url) => url.replaceAll("/@", "/%40"))
      .replace(MENTION, `@${BREAK}`)
      .replace(/<(?=[a-z/!?])(?!https?:\/\/)/gi, `<${BREAK}`)
      .replace(/!(?=\[)/g, `!${BREAK}`)
      // A link definition is hidden, and could take over a link in the text around it.
      .replace(/\](?=:)/g, `]${BREAK}`)
      // An entity could spell any of the above.
      .replace(/&(?=#?\w+;)(?!(?:amp|lt|gt|quot);)/g, `&${BREAK}`)
      .replace(/^([^\S\n\u2028\u2029]*)(?=\/factory)/gim, "$1\\")
  );
}
