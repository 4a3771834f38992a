// The schema of `.factory.yaml`. Its output parses again unchanged, because run records store it.
// Messages continue a sentence that starts with the key's name.
import { RE2JS } from "re2js";
import { z } from "zod";

export const GATE_STEPS = ["format", "lint", "typecheck", "build", "test", "acceptance"] as const;
export type GateStep = (typeof GATE_STEPS)[number];

export const COMMAND_NAMES = ["setup", ...GATE_STEPS] as const;
export type Commands = Partial<Record<"setup" | GateStep, string>>;

/** RE2 is linear in the title, but the cost of each character grows with the compiled pattern. */
const MAX_PATTERN_INSTRUCTIONS = 5000;

/** Whether a pull request's title fits `title-pattern`. A pattern that is not valid fits nothing. */
export function titleMatches(pattern: string, title: string): boolean {
  return compileTitlePattern(pattern)?.matcher(title).find() ?? false;
}

function compileTitlePattern(pattern: string): RE2JS | undefined {
  if (pattern.length > 500) return undefined;
  try {
    const compiled = RE2JS.compile(pattern);
    return compiled.programSize() <= MAX_PATTERN_INSTRUCTIONS ? compiled : undefined;
  } catch {
    return undefined;
  }
}

/** The rules of `git check-ref-format --branch`, and no full ref, which would name another branch. */
function isBranchName(name: string): boolean {
  if (name === "HEAD" || name === "@" || /^-|^refs\/|\.$|\.\.|@\{|[\p{Cc} ~^:?*[\\]/u.test(name))
    return false;
  return name.split("/").every((part) => part !== "" && !part.startsWith(".") && !part.endsWith(".lock"));
}

function oneOf<const Values extends readonly [string, ...string[]]>(...values: Values) {
  return z.enum(values, `must be one of: ${values.join(", ")}.`);
}

const text = z.string().trim().min(1, "must not be empty.");

/** `false` switches a detected command off. */
const command = z
  .union([z.string().trim(), z.literal(false)])
  .refine((value) => value !== "", "is empty. Give a command, or `false` to skip this step.")
  .optional();

// Each of these would match nothing, and so leave a forbidden path open without a word.
const pathPattern = text
  .max(500, "is longer than 500 characters.")
  .refine((value) => !/\{[^{}]*,[^{}]*\}/.test(value), "cannot use `{a,b}`. List each pattern by itself.")
  .refine((value) => !/\\(?:[\w.]|\*\*|$)/.test(value), "must use `/` between folders, not `\\`.")
  .refine((value) => !/(?:^|\/)\.\.(?:\/|$)/.test(value), "cannot use `..`. Start at the repository's root.");
const pathPatterns = z.array(pathPattern);

const account = text
  .overwrite((value) => value.replace(/^@/, ""))
  .regex(/^\w[\w-]*(?:\[bot\])?$/i, "must name accounts, such as `octocat` or `some-app[bot]`, not teams.");

const host = text
  .toLowerCase()
  .regex(
    /^(?:\*\.)?[a-z\d][a-z\d-]*(?:\.[a-z\d][a-z\d-]*)*$/,
    "must hold host names such as `registry.example.com`, with no `https://`, port or path.",
  );

/** Passed to other programs as an argument, so it must not look like an option. */
const argument = text.regex(/^\w\S*$/, "must be one word that starts with a letter or digit.");

const dollars = z.number("must be a number of dollars, such as 20 or 7.50.").positive("must be above 0.");

export const manifestSchema = z.strictObject({
  name: text.optional(),
  layer: oneOf("backend", "frontend", "worker", "mobile", "fullstack").optional(),
  profile: text.optional(),
  commands: z
    .strictObject({
      setup: command,
      format: command,
      lint: command,
      typecheck: command,
      build: command,
      test: command,
      acceptance: command,
    })
    .prefault({}),
  paths: z
    .strictObject({
      backend: pathPatterns.optional(),
      frontend: pathPatterns.optional(),
      migrations: pathPatterns.optional(),
      infra: pathPatterns.optional(),
      docs: pathPatterns.optional(),
      tests: pathPatterns.optional(),
      shared: pathPatterns.optional(),
      forbidden: pathPatterns.default([]),
    })
    .prefault({}),
  "dont-do": z.array(text).default([]),
  notes: z.string().trim().optional(),
  platforms: z.array(oneOf("claude-code", "kiro", "codex", "cursor", "windsurf")).optional(),
  "contracts-repo": text.optional(),
  "base-branch": text.refine(isBranchName, "must be a branch name, such as `main`.").optional(),
  merge: oneOf("human", "auto").default("human"),
  review: oneOf("requested", "all").default("requested"),
  checks: z.array(text).optional(),
  "trusted-reviewers": z.array(account).default([]),
  engine: z
    .enum(["claude", "command"], {
      error: ({ input }) =>
        String(input).toLowerCase() === "codex"
          ? "cannot be `codex`: that engine is not supported yet. Use `claude` or `command`."
          : "must be one of: claude, command.",
    })
    .optional(),
  models: z.record(z.string().regex(/^[a-z][a-z\d-]*$/, "is not an agent's name."), argument).default({}),
  image: argument.optional(),
  env: z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable name. Use letters, digits and `_`."),
      z.string().refine((value) => !value.includes("\0"), "cannot hold a NUL character."),
    )
    .default({}),
  services: z.strictObject({}).optional(),
  "pull-request": z
    .strictObject({
      "title-pattern": z
        .string()
        .refine(
          (pattern) => compileTitlePattern(pattern) !== undefined,
          "must be a short, valid regular expression in RE2 syntax, which has no lookaround or backreferences.",
        )
        .optional(),
    })
    .prefault({}),
  network: z.array(host).default([]),
  budget: z.strictObject({ "issue-usd": dollars.optional(), "run-usd": dollars.optional() }).prefault({}),
});

export type Manifest = z.output<typeof manifestSchema>;
