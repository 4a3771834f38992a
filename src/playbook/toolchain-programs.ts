/** The programs that the gate is sure to call. Wherever a shell would be needed to tell, none is named. */
import { type Commands, GATE_STEPS } from "../core/manifest.ts";

const WORD = /(?:[^\s;&|()<>'"\\]|\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*")+/.source;
const TOKEN = new RegExp(`#.*|\\\\\\n|\\d*[<>]+&?[ \\t]*${WORD}|[;&|()\\n]|${WORD}`, "g");

/** Fallbacks, here-documents, substitutions, functions and arrays. */
const TOO_CLEVER = /\|\||<<|\$\(|`|\(\s*\)|=\(/;
/** What follows one of these may not run, or may be found in another way. */
const TURNS = new Set(
  "if case for while until function { ! [ [[ test command which type hash exit return . source eval alias".split(
    " ",
  ),
);
const BUILT_IN = new Set(
  "cd set export unset echo printf true false : umask ulimit trap wait read shift".split(" "),
);

/** Not those of `setup`, which has run by the time that these are looked for, and may install them. */
export function programsOf(commands: Commands): string[] {
  const programs = new Set<string>();
  for (const step of GATE_STEPS) {
    const command = commands[step] ?? "";
    for (const words of TOO_CLEVER.test(command) ? [] : simpleCommands(command)) {
      const program = words.find((word) => !/^\w+=|^(?:env|exec|time)$/.test(word)) ?? "";
      const setsPath = words.some((word) => /^["']?PATH=/.test(word));
      if (TURNS.has(program) || (setsPath && (program === "" || program === "export"))) break;
      if (!setsPath && /^\w[\w.+-]*$/.test(program) && !BUILT_IN.has(program)) programs.add(program);
      if (words.includes("install")) break;
    }
    // Any later program might be the one that this step installs.
    if (/\binstall\b/.test(command)) break;
  }
  return [...programs];
}

function simpleCommands(command: string): string[][] {
  const all: string[][] = [[]];
  for (const [token] of command.matchAll(TOKEN)) {
    if (/^[;&|()\n]$/.test(token)) all.push([]);
    else if (!/^(?:#|\\\n|\d*[<>])/.test(token)) all.at(-1)?.push(token);
  }
  return all;
}
