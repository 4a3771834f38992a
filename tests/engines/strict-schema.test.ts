import { expect, test } from "vitest";
import { z } from "zod";
import { parseStrictAnswer, strictSchema } from "../../src/adapters/engines/strict-schema.ts";
import { ANSWERS } from "../../src/core/model/answers.ts";

const place = z.object({ path: z.string(), line: z.int().optional() }).meta({ id: "place" });
const mixed = z.object({
  kept: z.string().nullable(),
  size: z.enum(["small", "large"]).optional().describe("A guess."),
  tries: z.int().default(1),
  places: z.array(z.union([z.string(), place])).optional(),
});
const jsonSchema = (schema: z.ZodType) => z.toJSONSchema(schema, { io: "input" });

test.each(Object.entries({ ...ANSWERS, mixed }))(
  "every object of %s is closed and all required",
  (_, schema) => {
    const objects: Record<string, object>[] = [];
    const text = JSON.stringify(strictSchema(jsonSchema(schema)), (_, value) => {
      if (value?.type === "object") objects.push(value);
      return value;
    });
    expect(text).not.toMatch(/"(\$schema|default|oneOf)":/);
    expect(objects).not.toEqual([]);
    for (const object of objects) {
      expect(object).toMatchObject({
        additionalProperties: false,
        required: Object.keys(object.properties ?? {}),
      });
    }
  },
);

test("an optional field may be null, and is then left out", () => {
  const strict = strictSchema(jsonSchema(mixed));
  const answer = { kept: null, size: null, tries: null, places: ["a", { path: "b", line: null }] };
  expect(z.fromJSONSchema(strict).parse(answer)).toEqual(answer);
  expect(strict.properties?.size).toMatchObject({ description: "A guess." });
  expect(parseStrictAnswer(jsonSchema(mixed), answer).data).toEqual({
    kept: null,
    tries: 1,
    places: ["a", { path: "b" }],
  });
});

test.each([null, [], "done", {}, { kept: 1 }, { kept: "", places: [{ path: null }] }])(
  "%j is refused",
  (answer) => {
    expect(parseStrictAnswer(jsonSchema(mixed), answer).success).toBe(false);
  },
);
