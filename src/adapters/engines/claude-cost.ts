/** Prices a run that ended before Claude Code could say what it cost. */
import { z } from "zod";

const tokens = z.number().nonnegative().nullish();

export const usageSchema = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
});
export type Usage = z.infer<typeof usageSchema>;

const DEAREST = { input: 8, output: 40, cacheRead: 0.2, cacheWrite: 10 };

/** Dollars for a million tokens, as the pinned CLI prices the models behind its aliases. */
const PRICES = new Map([
  ["claude-fable-5-2", DEAREST],
  ["claude-opus-5-6", { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 }],
  ["claude-sonnet-5-6", { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 }],
  ["claude-haiku-5-5", { input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125 }],
]);

export function estimateUsd(model: string, usage: Usage): number {
  const price = PRICES.get(model) ?? DEAREST;
  const millionths =
    (usage.input_tokens ?? 0) * price.input +
    (usage.output_tokens ?? 0) * price.output +
    (usage.cache_read_input_tokens ?? 0) * price.cacheRead +
    (usage.cache_creation_input_tokens ?? 0) * price.cacheWrite;
  return millionths / 1e6;
}
