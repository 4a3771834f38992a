/** What the demo prints: colour in a terminal, plain lines in a pipe. */
import { stripVTControlCharacters, styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];
export type Tone = "plain" | "good" | "bad";

const TONES = { good: "green", bad: "red" } as const;
const DETAIL_INDENT = " ".repeat(21);
const NARROWEST = 40;

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** A model wrote some of this text, and must not steer the terminal. */
function harmless(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

function wrapped(text: string, indent: number): string[] {
  const lines = harmless(text).split("\n");
  if (!process.stdout.isTTY) return lines;
  const width = Math.max(NARROWEST, (process.stdout.columns || 100) - indent - 1);
  const piece = new RegExp(`.{1,${width}}(?: |$)|\\S+ ?`, "g");
  return lines.flatMap((line) => line.match(piece) ?? "").map((line) => line.trimEnd());
}

export function heading(text: string): void {
  console.log(`\n${paint("bold", text)}\n`);
}

export function say(text: string): void {
  console.log(wrapped(text, 0).join("\n"));
}

export function step(seconds: number, who: string, what: string, tone: Tone = "plain"): void {
  const time = paint("dim", `${seconds.toFixed(1).padStart(6)} s`);
  const text = wrapped(what, DETAIL_INDENT.length).join(`\n${DETAIL_INDENT}`);
  console.log(
    `${time}  ${paint("bold", who.padEnd(11))}${tone === "plain" ? text : paint(TONES[tone], text)}`,
  );
}

/** Goes under the last step. */
export function detail(text: string): void {
  for (const line of wrapped(text, DETAIL_INDENT.length + 2)) {
    if (line.trim()) console.log(DETAIL_INDENT + paint("dim", `| ${line}`));
  }
}

export function diff(text: string): void {
  for (const line of harmless(text).split("\n")) {
    const style = /^(diff|index|new file|---|\+\+\+) /.test(line)
      ? "bold"
      : ({ "+": "green", "-": "red", "@": "cyan" } as const)[line.charAt(0)];
    console.log(style ? paint(style, line) : line);
  }
}
