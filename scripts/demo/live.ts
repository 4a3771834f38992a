/** `--live`: the user's own model, on a copy of their repository. The only file that reads a real key. */
import { resolve } from "node:path";
import { settingsSchema } from "../../src/core/settings.ts";
import { quote } from "../../tests/model/shell.ts";
import { git, runGit } from "../../tests/simulator/git/run.ts";
import type { LogLine } from "../../tests/support/factory-process.ts";
import type { Board } from "./board.ts";
import { type Lifetime, UsageError } from "./lifetime.ts";
import { type Places, savePatch } from "./patch.ts";
import { heading, say } from "./screen.ts";
import { Show } from "./show.ts";
import { BASE_BRANCH, copySource, readSource, type Source } from "./source.ts";

const TITLE_LENGTH = 100;
const PAUSES_SAT_OUT = 2;
const LONGEST_PAUSE_MS = 60_000;

const modelSettings = settingsSchema.pick({
  ANTHROPIC_API_KEY: true,
  ANTHROPIC_BASE_URL: true,
  FACTORY_ISSUE_USD: true,
  FACTORY_RUN_USD: true,
});

export async function runLive(lifetime: Lifetime, path: string, task: string): Promise<boolean> {
  const settings = readModelSettings();
  // npm runs scripts in the package's folder, and says here where it was called.
  const typedIn = process.env.INIT_CWD ?? process.cwd();
  const source = await readSource(resolve(typedIn, path));
  introduce(source, settings);

  const show = await Show.create(lifetime, {
    // No real workflow can run here, so a change to one need not wait for that permission.
    github: { permissions: { workflows: "write" } },
    env: Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, String(value)])),
  });
  await copySource(source, show.world.github);
  await show.begin(issueFor(task));

  const board = await show.until((now) => waitsForPerson(now) || !!modelFailure(show.world.logs));
  const failure = waitsForPerson(board) ? undefined : modelFailure(show.world.logs);
  if (failure) await askAndWait(show, "/factory stop");
  const ready = board.stage === "ready";
  if (!ready) await askAndWait(show, "/factory draft");

  heading(ready ? "The change is ready" : "The work stopped early");
  if (!ready) say(`${failure ?? board.said.at(-1)?.replace(/^@.*\s+/, "")}\n`);
  if (!ready && !failure)
    say("The simulated issue ends with this run. To answer, add to the task and run it again.\n");
  await leavePatch(show, ready, { typedIn, repository: source.root, lastingTmp: lifetime.lastingTmp });
  const usd = show.world.logs.reduce(
    (sum, line) => sum + (line.msg === "A run ended" ? Number(line.usd) : 0),
    0,
  );
  say(`Spent: $${usd.toFixed(2)}`);
  return ready;
}

function readModelSettings() {
  const given = Object.keys(modelSettings.shape).map((name) => [
    name,
    process.env[name]?.trim() || undefined,
  ]);
  const { data, error } = modelSettings.safeParse(Object.fromEntries(given));
  if (error)
    throw new UsageError(
      error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`).join("\n"),
    );
  if (!data.ANTHROPIC_API_KEY) {
    throw new UsageError(
      "--live needs ANTHROPIC_API_KEY in the environment. Without --live, the demo needs no key.",
    );
  }
  return data;
}

function introduce(source: Source, settings: ReturnType<typeof readModelSettings>): void {
  const cap = Math.min(settings.FACTORY_ISSUE_USD, source.manifest.budget["issue-usd"] ?? Infinity);
  heading("Factory demo, live");
  say(
    `This spends your ANTHROPIC_API_KEY at ${new URL(settings.ANTHROPIC_BASE_URL).host}. GitHub is simulated.`,
  );
  say(
    `Spending cap: $${cap.toFixed(2)}, checked after each reply. FACTORY_ISSUE_USD sets it, and Ctrl-C stops.`,
  );
  say(`Factory works on a copy of ${source.root} at ${source.head.slice(0, 7)}.`);
  if (source.uncommitted) say("It has uncommitted changes, which are not in the copy.");
  if (source.shallow) say("It is a shallow clone, so the copy has its files and no history.");
  say("");
}

function issueFor(task: string): { title: string; body: string } {
  const title = [...(task.split("\n")[0] ?? "")].slice(0, TITLE_LENGTH).join("");
  return { title, body: title === task ? "" : task };
}

function waitsForPerson({ stage, said }: Board): boolean {
  return (stage === "ready" || stage === "blocked") && said.length > 0;
}

/** Factory would wait for the model for ever. Someone at a terminal sits out only a short overload. */
function modelFailure(logs: LogLine[]): string | undefined {
  const hopeless = logs
    .filter(({ msg }) => msg === "The engine is paused")
    .find(
      ({ cause, waitMs }, index) =>
        index >= PAUSES_SAT_OUT ||
        Number(waitMs) > LONGEST_PAUSE_MS ||
        !/\((429|5\d\d)\)/.test(String(cause)),
    );
  // The run must have handed in its work first, or stopping the item would drop that.
  const ended = logs.some(({ msg, run }) => msg === "A run ended" && run === hopeless?.run);
  return hopeless && ended ? String(hopeless.cause) : undefined;
}

/** Whatever comes of these commands, Factory says so in a new comment. */
async function askAndWait(show: Show, command: string): Promise<void> {
  const before = show.board.said.length;
  await show.command(command);
  await show.until(({ said }) => said.length > before);
}

async function leavePatch(show: Show, ready: boolean, places: Places): Promise<void> {
  const { pull } = show.board;
  const { path } = show.world.github.repository;
  const range = `refs/heads/${BASE_BRANCH}...${pull?.head}`;
  const patch = pull && (await runGit(path, ["diff", "--binary", range])).output;
  if (!patch?.length) return say("No change was published, so there is no patch.");
  const file = await savePatch(patch, places);
  say(`${await git(path, ["diff", "--stat", range])}\n`);
  if (!ready) say("This patch is unfinished work: it has not passed both the gate and the review.");
  say(`Patch: ${file}`);
  console.log(`To apply it: git -C ${quote(places.repository)} apply ${quote(file)}`);
}
