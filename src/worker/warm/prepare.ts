/** Makes a prepared checkout of the base commit, and learns from access times what `setup` read. */
import type { StepOutcome } from "../../playbook/gate.ts";
import type { Job } from "../job.ts";
import { Checkout, REFRESH, SETTLE } from "./checkout.ts";
import { type Inputs, inputsOf, isDependencyFile } from "./inputs.ts";
import type { Contents } from "./shelf.ts";
import { listTree, placeOf, type TreeEntry, textOf } from "./trees.ts";

export interface Preparation {
  /** Absent if `setup` failed. */
  contents?: Contents;
  outcome?: StepOutcome | undefined;
  large: boolean;
}

/** Changes when an image's tag moves, or the host's toolchain is upgraded in place. */
export const DESCRIBE_TOOLS = `
for tool in sh node python3 go rustc java ruby php dotnet cc; do command -v $tool || true; done |
  xargs ls -lLn /etc/os-release 2>/dev/null || true`;

const PROBE = ".git/probe";
const INDEX = ".git/index";
const MARK = ".git/setup-began";

/**
 * With old times, the next read shows even under `relatime`, git trusts its index at once, and
 * whatever a run writes is newer than every source that it has not changed.
 */
const BACKDATE = `
echo probe > ${PROBE}
xargs -0 touch -c -h -t 200001010000
touch -a -t 200001010000 ${INDEX}
: > ${MARK}
cat ${PROBE} >/dev/null`;

/** Lists what was left alone, so that whatever goes wrong here counts as having been read. */
const UNTOUCHED = `
xargs -0 sh -c 'find "$@" -prune -atime +3000 "(" -type d -o ! -cnewer ${MARK} ")" -print0' sh 2>/dev/null || true`;

const INSTALL_HOOK = /"(?:(?:pre|post)?(?:install|prepare)|prepublish)"\s*:\s*"(?:[^"\\]|\\.)*"/g;
const SCRIPT_BYTES = 64 * 1024;
const SCRIPTS_SEARCHED = 200;

export async function prepare(job: Job, folder: string, setup: string | undefined): Promise<Preparation> {
  const commit = job.order.base.commit;
  const mirror = placeOf(job.scratch.objectFolders.slice(0, 1));
  const checkout = await Checkout.open(job, { folder, mirrorOnly: true });
  const { large } = await checkout.fill(commit);
  const tree = await listTree(mirror, commit);
  const paths = [...tree.map(({ path }) => path), PROBE];
  await checkout.git(BACKDATE, [], { stdin: listOf(paths) });

  const outcome = setup === undefined ? undefined : await checkout.execute(setup);
  if (outcome?.passed === false) return { outcome, large };
  const inputs = setup === undefined ? null : await traced(setup);
  const tools = await checkout.read(`rm -f ${PROBE} ${MARK}\n${REFRESH}\n${SETTLE}\n${DESCRIBE_TOOLS}`, []);
  return { contents: { commit, inputs, tools }, outcome, large };

  async function traced(command: string): Promise<Inputs> {
    const untouched = new Set((await checkout.read(UNTOUCHED, [], listOf([...paths, INDEX]))).split("\0"));
    const wasRead = (path: string): boolean => !untouched.has(`./${path}`);
    if (!wasRead(PROBE)) {
      job.log.warn("The data folder keeps no access times, so setup runs again for every changed tree");
      return "everything";
    }
    // Through git, it may have read any file without opening it.
    if (wasRead(INDEX)) return "everything";
    const touched = tree.filter(({ path }) => wasRead(path));
    const scripts = await textOf(mirror, touched.filter(mayBeScript).slice(0, SCRIPTS_SEARCHED));
    const manifests = touched.filter(
      ({ path, bytes }) => /(^|\/)package\.json$/.test(path) && bytes <= SCRIPT_BYTES,
    );
    const hooks = (await textOf(mirror, manifests.slice(0, SCRIPTS_SEARCHED))).match(INSTALL_HOOK) ?? [];
    return inputsOf(command, [scripts, ...hooks].join("\n"), tree, touched);
  }
}

function mayBeScript({ path, folder, bytes }: TreeEntry): boolean {
  return !folder && bytes <= SCRIPT_BYTES && !isDependencyFile(path);
}

/** With "./", so that no name looks like an option. */
function listOf(paths: string[]): Buffer {
  return Buffer.from(paths.map((path) => `./${path}\0`).join(""), "latin1");
}
