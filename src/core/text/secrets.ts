// A finding in a diff stops a push, so a kind is listed only if its prefix and length give it away.
import stripAnsi from "strip-ansi";
import { withoutInvisible } from "./characters.ts";

const REDACTED = "[redacted]";

/** A shorter value, such as a password of "test", would be found in ordinary text. */
const MIN_KNOWN_LENGTH = 8;

/** A token starts a word, or follows an escape such as `\n`, `%3A` or a colour code. */
function token(pattern: RegExp): RegExp {
  return new RegExp(`(?<=^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-Fa-f]{2}|[[;]\\d{1,3}m)(?:${pattern.source})`, "g");
}

// Open-ended runs are written `{n}` then `*`: V8 overflows its stack on megabytes of `{n,}`.
const TOKENS: [kind: string, pattern: RegExp][] = [
  // Installation tokens may be `ghs_<app id>_<JWT>`: https://github.com/aquasecurity/trivy/issues/10826
  [
    "GitHub token",
    token(/ghs_[\w.-]{36}[\w.-]*|gh[pour]_[A-Za-z0-9]{36}\w*|github_pat_[A-Za-z0-9]{22}_\w{36}\w*/),
  ],
  ["Anthropic key", token(/sk-ant-[a-z]{2,8}\d\d-[\w-]{32}[\w-]*/)],
  ["OpenAI key", token(/sk-(?:proj|svcacct|admin)-[\w-]{40}[\w-]*|sk-[A-Za-z0-9]{48}(?![A-Za-z0-9])/)],
  ["AWS access key", token(/(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/)],
  ["AWS secret key", /(?<=secret_?access_?key["']? {0,8}[=:] {0,8}["']?)[a-z0-9/+]{40}(?![a-z0-9/+])/gi],
  ["Slack token", token(/(?:xox[abeprs]|xapp)-\d{1,20}-[A-Za-z0-9-]{20}[A-Za-z0-9-]*/)],
  ["Slack webhook", /hooks\.slack\.com\/services\/T[A-Z0-9]{8,12}\/B[A-Z0-9]{8,12}\/[A-Za-z0-9]{24}/g],
  ["npm token", token(/npm_[A-Za-z0-9]{36}(?![A-Za-z0-9])/)],
];

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
const KEY_LINE = /[A-Za-z0-9+/]{40}[A-Za-z0-9+/=]*/g;
const URL_PASSWORD = /(?<=:\/\/)([^\s:/?#"'<>]{0,256}:)[^\s/?#"<>]{1,2048}(?=@)/g;

/** The kind of the first secret in `text`, never its value. Documentation's placeholders do not count. */
export function findSecret(text: string, known: readonly string[] = []): string | undefined {
  if (spellingsOf(known).some((value) => text.includes(value))) return "configured secret";
  if (withoutPrivateKeys(text) !== text) return "private key";
  return TOKENS.find(([, pattern]) => text.match(pattern)?.some((value) => !isPlaceholder(value)))?.[0];
}

/** Replaces secrets, and anything shaped like one. Call it before shortening, which could cut one in two. */
export function redact(text: string, known: readonly string[] = []): string {
  const redacted = replaceSecrets(text, known);
  // Publishing drops colours and invisible characters, which would join a secret that they split.
  const plain = withoutInvisible(stripAnsi(redacted));
  if (plain === redacted) return redacted;
  const redactedPlain = replaceSecrets(plain, known);
  return redactedPlain === plain ? redacted : redactedPlain;
}

function replaceSecrets(text: string, known: readonly string[]): string {
  let result = withoutPrivateKeys(text);
  for (const value of spellingsOf(known)) result = result.replaceAll(value, REDACTED);
  for (const [, pattern] of TOKENS) result = result.replace(pattern, REDACTED);
  return result.replace(URL_PASSWORD, `$1${REDACTED}`);
}

function isPlaceholder(value: string): boolean {
  return (
    /example|placeholder|your[_-]|x{8}|0{12}/i.test(value) ||
    !/[A-Z\d]/.test(value) ||
    new Set(value.slice(-24)).size < 6
  );
}

/** Known values as logs show them, longest first so that none leaves a part of another behind. */
function spellingsOf(known: readonly string[]): string[] {
  const values = known
    .map((value) => value.trim().toWellFormed())
    .filter((value) => value.length >= MIN_KNOWN_LENGTH);
  const spellings = values.flatMap((value) => [
    value,
    encodeURIComponent(value),
    JSON.stringify(value).slice(1, -1),
    base64(value),
    // Git sends an installation token like this, in its Authorization header.
    base64(`x-access-token:${value}`),
    ...(value.includes("\n") ? (value.match(KEY_LINE) ?? []) : []),
  ]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

function base64(text: string): string {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return btoa(bytes.join("")).replaceAll("=", "");
}

/** A header alone, as in code that parses keys, is no secret: key material must follow it. */
function withoutPrivateKeys(text: string): string {
  const headers = [...text.matchAll(KEY_HEADER)];
  const parts = headers.map((header, index) => {
    const part = text.slice(header.index, headers[index + 1]?.index);
    const length = keyLength(part);
    return length > 0 ? REDACTED + part.slice(length) : part;
  });
  return text.slice(0, headers[0]?.index) + parts.join("");
}

/** How much of `part`, which starts with a header, is a key. Lines may carry a diff's or a log's prefix. */
function keyLength(part: string): number {
  const footer = KEY_FOOTER.exec(part);
  let end = 0;
  for (const line of part.slice(0, footer?.index).matchAll(KEY_LINE)) {
    if (line.index - end > 200) break;
    // A commit id or a row of x's is not base64.
    if (end > 0 || (/[a-z]/.test(line[0]) && /[A-Z]/.test(line[0]))) end = line.index + line[0].length;
  }
  return end > 0 && footer && footer.index - end <= 200 ? footer.index + footer[0].length : end;
}
