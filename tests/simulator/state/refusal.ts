/** An error that GitHub would answer with. Anything else thrown is a fault of the simulator. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors: unknown[] | undefined;

  constructor(status: number, message: string, errors?: unknown[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function found<T>(value: T | null | undefined, message = "Not Found"): T {
  if (value === undefined || value === null) throw new Refusal(404, message);
  return value;
}

export function invalid(resource: string, detail: { field?: string; code?: string; message?: string }) {
  return new Refusal(422, "Validation Failed", [{ resource, code: "custom", ...detail }]);
}

/** Reviews report their errors as plain strings. */
export function unprocessable(message: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", [message]);
}

export const MAX_BODY = 65_536;

export function optionalText(resource: string, field: string, value: unknown, max = MAX_BODY): string {
  const text = String(value ?? "");
  if (text.length > max && [...text].length > max) {
    throw invalid(resource, { field, message: `${field} is too long (maximum is ${max} characters)` });
  }
  return text;
}

export function requiredText(resource: string, field: string, value: unknown, max = MAX_BODY): string {
  const text = optionalText(resource, field, value, max);
  if (text.trim() === "") throw invalid(resource, { field, code: "missing_field" });
  return text;
}
