/** Sentences for the status comment, which may be public: they give versions, and no path of the host's. */
import { RUNTIME_TITLES, type Runtime, type Tool } from "../../core/tools.ts";
import { code, codes } from "../../core/wording/parts.ts";
import type { Sandbox } from "./sandbox.ts";

const INSTALLERS: Record<Runtime, string> = {
  node: "nvm, fnm, Volta or mise",
  python: "uv, pyenv or mise",
  go: "mise or the archive from go.dev",
  rust: "rustup",
  java: "SDKMAN! or a JDK package",
  maven: "SDKMAN! or the system's package",
};
const SET_IMAGE = "Set `image` in `.factory.yaml` to";

function request({ name, file, asked, range }: Tool<Runtime>): string {
  const orLater = range?.startsWith(">=") && /^\d/.test(asked ?? "") ? " or later" : "";
  return `${code(file)} asks for ${RUNTIME_TITLES[name]}${asked ? ` ${code(asked)}${orLater}` : ""}`;
}

export function notInstalled(tool: Tool<Runtime>, versions: string[]): string {
  const found = versions.length > 0 ? `only ${codes(versions)}` : `no ${RUNTIME_TITLES[tool.name]}`;
  return `${request(tool)}, and the worker has ${found}. The operator can install it for the user that runs Factory, such as with ${INSTALLERS[tool.name]}, or use containers.`;
}

export function notUnderstood(tool: Tool<Runtime>): string {
  if (tool.asked === undefined)
    return `${code(tool.file)} is not valid TOML, so Factory cannot read the version of ${RUNTIME_TITLES[tool.name]} there.`;
  if (tool.asked.includes("\0")) return `${code(tool.file)} is not UTF-8 text. Save it again as UTF-8.`;
  return `${request(tool)}, which Factory cannot read as a version. Write a version number there.`;
}

export function noImage(tool: Tool<Runtime>): string {
  return `${request(tool)}, which has no official image. ${SET_IMAGE} one that has it, and git.`;
}

export function severalStacks(tools: Tool<Runtime>[]): string {
  const requests = new Intl.ListFormat("en-GB").format(tools.map(request));
  return `${requests}, and an official image holds only one stack. ${SET_IMAGE} one that has them all, and git.`;
}

export function missingPrograms(kind: Sandbox["kind"], programs: string[]): string {
  const them = programs.length > 1 ? "them" : "it";
  const remedy =
    kind === "container"
      ? `${SET_IMAGE} one that has ${them}`
      : `The operator can install ${them} on the worker, under \`/usr\``;
  return `The gate's commands call ${codes(programs)}, which the sandbox does not have. ${remedy}, or \`setup\` can install ${them} in a folder on \`PATH\`.`;
}
