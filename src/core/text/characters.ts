// Characters that take no room on the screen, and so can carry text that a reader never sees.

const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]/gu;

/** A letter or mark of a script whose spelling needs joiners, such as Persian or Hindi. */
const JOINING =
  /(?![\p{Script=Latin}\p{Script=Common}\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Han}\p{DI}])[\p{L}\p{M}]/u;

/** Each allows one invisible character beside a visible one, too few to spell a message. */
const NEEDED = [
  // The flags of England, Scotland and Wales are the only emoji that are spelt with tags.
  /\u{1F3F4}\u{E0067}\u{E0062}(?:\u{E0065}\u{E006E}\u{E0067}|\u{E0073}\u{E0063}\u{E0074}|\u{E0077}\u{E006C}\u{E0073})\u{E007F}/u,
  /(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]/u,
  /(?<=[#*\d])\uFE0F(?=\u20E3)/u,
  /(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D(?=\p{Extended_Pictographic})/u,
  /(?<=\p{Script=Han})\p{Variation_Selector}/u,
  /(?<=\p{Script=Mongolian})(?<!\p{DI})[\u180B-\u180F]/u,
  new RegExp(`(?<=${JOINING.source})(?:\\u200C|\\u200D)`, "u"),
];

// The lookahead spares ordinary characters the lookbehinds.
const CANDIDATE = new RegExp(
  `(?=[^\\t\\n -~])(?:(${NEEDED.map((pattern) => pattern.source).join("|")})|${INVISIBLE.source})`,
  "gu",
);

/** Drops control, bidirectional, tag and zero-width characters, but none that emoji or a script need. */
export function withoutInvisible(text: string): string {
  return text.replace(CANDIDATE, "$1");
}

export function withUnixNewlines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
