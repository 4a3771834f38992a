/** GitHub's checks before it runs a query: https://docs.github.com/graphql/overview/rate-limits-and-query-limits-for-the-graphql-api */
import {
  type DocumentNode,
  type FieldNode,
  type GraphQLSchema,
  getNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";

const MAX_NODES = 500_000;

export interface Measure {
  cost: number;
  errors: { type: string; message: string }[];
}

export function measure(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  given: Record<string, unknown>,
): Measure {
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...Object.fromEntries(defaults), ...given };
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  const errors: Measure["errors"] = [];
  let [nodes, requests] = [0, 0];

  function pageSize(field: FieldNode): number {
    const name = field.name.value;
    const sizes = (field.arguments ?? [])
      .filter((argument) => ["first", "last"].includes(argument.name.value))
      .flatMap((argument) => (valueFromASTUntyped(argument.value, variables) as number | null) ?? []);
    const onlyCounts = field.selectionSet?.selections.every(
      (one) => one.kind === Kind.FIELD && /Count$/.test(one.name.value),
    );
    const [size = 0] = sizes;
    if (sizes.length > 1) {
      errors.push({
        type: "INVALID_PAGINATION",
        message: `Passing both \`first\` and \`last\` to paginate the \`${name}\` connection is not supported.`,
      });
    } else if (sizes.length === 0 && !onlyCounts) {
      errors.push({
        type: "MISSING_PAGINATION_BOUNDARIES",
        message: `You must provide a \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`,
      });
    } else if (sizes.length === 1 && (size < 1 || size > 100)) {
      errors.push({
        type: "EXCESSIVE_PAGINATION",
        message: `Requesting ${size} records on the \`${name}\` connection is outside the limit of 1 to 100 records.`,
      });
    }
    return size;
  }

  function walk(selections: SelectionSetNode | undefined, typeName: string, parents: number): void {
    const type = schema.getType(typeName);
    for (const selection of selections?.selections ?? []) {
      if (selection.kind !== Kind.FIELD) {
        const fragment =
          selection.kind === Kind.INLINE_FRAGMENT
            ? selection
            : fragments.find(({ name }) => name.value === selection.name.value);
        walk(fragment?.selectionSet, fragment?.typeCondition?.name.value ?? typeName, parents);
        continue;
      }
      const field =
        isObjectType(type) || isInterfaceType(type) ? type.getFields()[selection.name.value] : undefined;
      if (!field) continue;
      const { name } = getNamedType(field.type);
      const paged = name.endsWith("Connection");
      const children = paged ? parents * pageSize(selection) : parents;
      if (paged) [nodes, requests] = [nodes + children, requests + parents];
      walk(selection.selectionSet, name, children);
    }
  }

  walk(operation.selectionSet, schema.getRootType(operation.operation)?.name ?? "", 1);
  if (nodes > MAX_NODES) {
    errors.push({
      type: "MAX_NODE_LIMIT_EXCEEDED",
      message: `This query requests up to ${nodes} possible nodes which exceeds the maximum limit of ${MAX_NODES}.`,
    });
  }
  return { cost: Math.max(1, Math.round(requests / 100)), errors };
}
