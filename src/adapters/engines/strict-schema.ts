/** OpenAI's strict mode has no optional or extra fields. There, null stands for a field left out. */
import { z } from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

const NULL: Schema = { type: "null" };

export function strictSchema({ $schema: _draft, default: _default, oneOf, ...schema }: Schema): Schema {
  const choices = schema.anyOf ?? oneOf;
  if (choices) schema.anyOf = choices.map(strictSchema);
  if (schema.items) schema.items = strictSchema(schema.items as Schema);
  if (schema.$defs) schema.$defs = mapSchemas(schema.$defs, strictSchema);
  if (schema.type !== "object") return schema;
  const properties = mapSchemas(schema.properties ?? {}, (field, name) =>
    schema.required?.includes(name) ? strictSchema(field) : nullable(strictSchema(field)),
  );
  return { ...schema, properties, required: Object.keys(properties), additionalProperties: false };
}

/** Reads an answer to the strict schema as one to the original, and checks it against that. */
export function parseStrictAnswer(schema: Schema, answer: unknown): z.ZodSafeParseResult<unknown> {
  return z.fromJSONSchema(schema).safeParse(withoutPlaceholders(answer, [schema], schema));
}

function nullable({ description, ...schema }: Schema): Schema {
  const choices = schema.anyOf ?? [schema];
  const anyOf = choices.some(({ type }) => [type].flat().includes("null")) ? choices : [...choices, NULL];
  return { ...(description && { description }), ...(anyOf.length === 1 ? anyOf[0] : { anyOf }) };
}

function withoutPlaceholders(value: unknown, schemas: Schema[], root: Schema): unknown {
  if (typeof value !== "object" || value === null) return value;
  const shapes = schemas.flatMap((schema) => shapesOf(schema, root));
  if (Array.isArray(value)) {
    const items = shapes.flatMap((shape) => (shape.items ? [shape.items as Schema] : []));
    return value.map((item) => withoutPlaceholders(item, items, root));
  }
  const fields = Object.entries(value).flatMap(([name, field]) => {
    if (field === null && !shapes.some((shape) => shape.required?.includes(name))) return [];
    const declared = shapes.map((shape) => (shape.properties?.[name] ?? {}) as Schema);
    return [[name, withoutPlaceholders(field, declared, root)]];
  });
  return Object.fromEntries(fields);
}

function shapesOf(schema: Schema, root: Schema): Schema[] {
  if (schema.$ref) return shapesOf(root.$defs?.[schema.$ref.replace("#/$defs/", "")] ?? root, root);
  return (schema.anyOf ?? schema.oneOf)?.flatMap((choice) => shapesOf(choice, root)) ?? [schema];
}

function mapSchemas(schemas: object, change: (schema: Schema, name: string) => Schema) {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, change(schema, name)]));
}
