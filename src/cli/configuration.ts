/** Gathers the settings from the environment and `.env`, and the private key that they name. */
import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "dotenv";
import { type Configuration, readSettings, type Settings } from "../core/settings.ts";

export async function readConfiguration(): Promise<Configuration> {
  const envFile = resolve(".env");
  const fromFile = await readFile(envFile).then(
    (bytes) => parse(new TextDecoder().decode(bytes)),
    (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? {} : Promise.reject(error)),
  );
  // An empty variable, as Compose passes for one that is unset, does not hide the file's value.
  const fromEnvironment = Object.entries(process.env).filter(([, value]) => value?.trim());
  const settings = readSettings({ ...fromFile, ...Object.fromEntries(fromEnvironment) });
  const privateKey = await readPrivateKey(settings);
  const dataDir = pathOf(settings.FACTORY_DATA_DIR ?? "~/.local/share/factory");
  const redisPassword = settings.REDIS_URL && new URL(settings.REDIS_URL).password;
  return {
    settings,
    dataDir,
    privateKey,
    secrets: [privateKey, settings.WEBHOOK_SECRET, settings.ANTHROPIC_API_KEY, redisPassword].filter(
      (value) => !!value,
    ) as string[],
    secretPaths: [
      dataDir,
      envFile,
      ...(settings.PRIVATE_KEY_PATH ? [pathOf(settings.PRIVATE_KEY_PATH)] : []),
    ],
  };
}

/** No shell expands a `~` that is written in `.env`. */
function pathOf(setting: string): string {
  return setting.startsWith("~/") ? join(homedir(), setting.slice(2)) : resolve(setting);
}

/** As with Probot, the key may have `\n` for its line breaks, or be in base64. */
async function readPrivateKey({ PRIVATE_KEY, PRIVATE_KEY_PATH = "" }: Settings): Promise<string> {
  try {
    const given = PRIVATE_KEY ?? (await readFile(pathOf(PRIVATE_KEY_PATH), "utf8"));
    const pem = given.includes("-----")
      ? given.replaceAll("\\n", "\n")
      : Buffer.from(given, "base64").toString();
    return createPrivateKey(pem.trim()).export({ type: "pkcs8", format: "pem" }).toString();
  } catch (error) {
    const name = PRIVATE_KEY ? "PRIVATE_KEY" : "PRIVATE_KEY_PATH";
    throw new Error(
      `${name} does not give the App's private key, the .pem file from GitHub: ${(error as Error).message}`,
    );
  }
}
