/** GitHub's published schemas. They are large, so each is loaded and compiled once a process, on first use. */
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import type { Json } from "../api/people.ts";
import type { Route } from "../rest/route.ts";

class Description {
  readonly document: Json;
  readonly #ajv = new Ajv({
    strict: false,
    validateSchema: false,
    inlineRefs: false,
    logger: false,
    code: { optimize: false },
  });
  readonly #added = new Set<string>();
  readonly #compiled = new Map<object, ReturnType<Ajv["compile"]>>();

  constructor(name: string) {
    this.document = createRequire(import.meta.url)(`${name}/generated/api.github.com.json`);
    formats.default(this.#ajv, ["date-time", "uri"]);
  }

  /** Follows a `$ref`, if that is what the node is. */
  resolve(node: Json): Json {
    return node?.$ref
      ? node.$ref
          .split("/")
          .slice(1)
          .reduce((at: Json, key: string) => at[key], this.document)
      : node;
  }

  problem(schema: object | undefined, value: unknown): string | undefined {
    if (!schema) return undefined;
    const validate = this.#compiled.get(schema) ?? this.#ajv.compile(this.#adapt(schema));
    this.#compiled.set(schema, validate);
    return validate(value) ? undefined : this.#ajv.errorsText(validate.errors?.slice(0, 5), { dataVar: "" });
  }

  /** Turns OpenAPI's dialect into JSON Schema, and hands Ajv only the components that are used. */
  #adapt(schema: Json): Json {
    if (schema.$ref) {
      const name = schema.$ref.split("/").at(-1);
      if (!this.#added.has(name)) {
        this.#added.add(name);
        this.#ajv.addSchema(this.#adapt(this.resolve(schema)), name);
      }
      return { $ref: name };
    }
    const {
      nullable,
      discriminator: _discriminator,
      example: _example,
      examples: _examples,
      oneOf,
      ...rest
    } = schema;
    // GitHub's `oneOf` alternatives often overlap, so matching any is enough.
    if (oneOf) rest.allOf = [...(rest.allOf ?? []), { anyOf: oneOf }];
    for (const key of ["allOf", "anyOf"]) rest[key] &&= rest[key].map((part: Json) => this.#adapt(part));
    for (const key of ["items", "additionalProperties"])
      if (typeof rest[key] === "object") rest[key] = this.#adapt(rest[key]);
    rest.properties &&= Object.fromEntries(
      Object.entries(rest.properties).map(([key, part]) => [key, this.#adapt(part)]),
    );
    return nullable ? { if: { type: "null" }, else: rest } : rest;
  }
}

const descriptions = new Map<string, Description>();

function description(name: string, correct?: (schemas: Json) => void): Description {
  const loaded = descriptions.get(name) ?? new Description(name);
  if (!descriptions.has(name)) correct?.(loaded.document.components.schemas);
  descriptions.set(name, loaded);
  return loaded;
}

/** Where the REST description rejects what GitHub sends. */
function correctRest(schemas: Json): void {
  // It asks for an account that is both a user and an enterprise.
  schemas.installation.properties.account = { $ref: "#/components/schemas/simple-user" };
  // A deleted fork leaves null, as the webhook schemas allow.
  for (const name of ["pull-request", "pull-request-simple"]) {
    const head = schemas[name].properties.head.properties;
    head.repo = { nullable: true, allOf: [head.repo] };
  }
}

const rest = () => description("@octokit/openapi", correctRest);
const jsonSchema = (message: Json) => message?.content?.["application/json"]?.schema;

export function operationOf({ method, path }: Route): Json {
  return rest().document.paths[path]?.[method.toLowerCase()];
}

export function requestProblem(
  route: Route,
  query: Record<string, string>,
  body: unknown,
): string | undefined {
  const operation = operationOf(route);
  if (!operation) return undefined;
  const parameters = (operation.parameters ?? []).map((parameter: Json) => rest().resolve(parameter));
  for (const [name, text] of Object.entries(query)) {
    const schema = parameters.find(
      (parameter: Json) => parameter.in === "query" && parameter.name === name,
    )?.schema;
    if (!schema) return `unknown query parameter ${name}`;
    const problem = rest().problem(
      schema,
      ["integer", "boolean"].includes(schema.type) ? parsed(text) : text,
    );
    if (problem) return `${name}${problem}`;
  }
  if (body === undefined) return operation.requestBody?.required ? "the body is missing" : undefined;
  return rest().problem(jsonSchema(operation.requestBody), body);
}

function parsed(text: string): unknown {
  return { true: true, false: false }[text] ?? Number(text);
}

/** Only successes are checked: the description lists few of the errors that GitHub sends. */
export function replyProblem(route: Route, status: number, body: unknown): string | undefined {
  const operation = operationOf(route);
  if (!operation || status >= 300) return undefined;
  const response = rest().resolve(operation.responses[status]);
  return response ? rest().problem(jsonSchema(response), body) : `status ${status} is not documented`;
}

export function payloadProblem(event: string, payload: Json): string | undefined {
  const webhooks = description("@octokit/openapi-webhooks");
  const name = [event, payload.action].filter(Boolean).join("-").replaceAll("_", "-");
  const schema = jsonSchema(webhooks.document.webhooks[name]?.post.requestBody);
  return schema ? webhooks.problem(schema, payload) : "no such webhook";
}
