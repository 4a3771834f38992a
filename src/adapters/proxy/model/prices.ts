/** Dollars for a million tokens. They come with Factory and its packages, and never from the network. */
import type { ModelPrice } from "@pydantic/genai-prices";
import type { Tokens } from "../../../core/spend.ts";
import type { Usage } from "./vendor.ts";

/** What an operator says a model costs. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

export type Prices = Record<string, Price>;

export interface Rates extends Tokens {
  longCacheWrite: number;
}

/** Long prompts make every token of the request dearer. */
export type Tariff = (inputTokens: number) => Rates;

const LONG_PROMPT_TOKENS = 272_000;
const ASTRA = dearerWhenLong({ input: 8, cacheRead: 0.4, cacheWrite: 10, output: 40 });
/** Too new for the price package. The engines' defaults are here, so most runs never load it. */
const RECENT = new Map<string, Tariff>([
  // https://platform.claude.com/docs/en/models/opus-5-6/overview
  ["claude-opus-5-6", flat({ input: 4, cacheRead: 0.2, cacheWrite: 5, output: 20 })],
  // As the pinned Claude Code prices the models behind its aliases.
  ["claude-sonnet-5-6", flat({ input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 })],
  ["claude-fable-5-2", flat({ input: 8, cacheRead: 0.2, cacheWrite: 10, output: 40 })],
  // https://developers.openai.com/api/docs/models/gpt-6.3-astra
  ["gpt-6.3-astra", ASTRA],
  ["gpt-6.2-astra", ASTRA],
  // https://developers.openai.com/api/docs/models/gpt-6.2-sol
  ["gpt-6.2-sol", dearerWhenLong({ input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 })],
  // https://docs.litellm.ai/blog/gpt-6-1-terra
  ["gpt-6.1-terra", dearerWhenLong({ input: 1, cacheRead: 0.05, cacheWrite: 1.25, output: 5 })],
]);
/** Above either vendor's flagship. It turns a cap in dollars into one in tokens. */
const UNKNOWN = flat({ input: 15, cacheRead: 1.5, cacheWrite: 18.75, output: 75 });

export async function tariffOf(model: string, own: Prices = {}): Promise<Tariff> {
  if (Object.hasOwn(own, model)) return flat(own[model] as Price);
  // Gateways put the vendor first.
  const name = model.replace(/^(anthropic|openai)\//, "");
  return RECENT.get(name) ?? (await listed(name)) ?? UNKNOWN;
}

export function inputOf({ input, cacheRead, cacheWrite }: Tokens): number {
  return input + cacheRead + cacheWrite;
}

export function costOf(tariff: Tariff, { tokens, longCacheWrite = 0, surcharge = 1 }: Usage): number {
  const rates = tariff(inputOf(tokens));
  const millionths =
    tokens.input * rates.input +
    tokens.cacheRead * rates.cacheRead +
    Math.max(0, tokens.cacheWrite - longCacheWrite) * rates.cacheWrite +
    longCacheWrite * rates.longCacheWrite +
    tokens.output * rates.output;
  return (millionths * surcharge) / 1_000_000;
}

async function listed(model: string): Promise<Tariff | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const providerId = model.startsWith("claude") ? "anthropic" : "openai";
  const price = calcPrice({}, model, { providerId })?.model_price;
  if (!price?.input_mtok || !price.output_mtok) return undefined;
  return (inputTokens) => {
    const rate = (kind: string) => rateAt(price[`${kind}_mtok`], inputTokens);
    const input = rate("input") as number;
    return {
      input,
      cacheRead: rate("cache_read") ?? input,
      cacheWrite: rate("cache_write") ?? input,
      longCacheWrite: rate("cache_write_1h") ?? input * 2,
      output: rate("output") as number,
    };
  };
}

function rateAt(price: ModelPrice[string], inputTokens: number): number | undefined {
  if (typeof price !== "object") return price;
  return price.tiers.findLast(({ start }) => inputTokens > start)?.price ?? price.base;
}

function flat({ input, output, cacheRead = input, cacheWrite = input }: Price): Tariff {
  return () => ({ input, output, cacheRead, cacheWrite, longCacheWrite: Math.max(input * 2, cacheWrite) });
}

function dearerWhenLong(price: Tokens): Tariff {
  const { input, cacheRead, cacheWrite, output } = price;
  const long = {
    input: input * 2,
    cacheRead: cacheRead * 2,
    cacheWrite: cacheWrite * 2,
    output: output * 1.5,
  };
  return (inputTokens) => flat(inputTokens > LONG_PROMPT_TOKENS ? long : price)(inputTokens);
}
