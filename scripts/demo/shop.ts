/** The demo's project and issue, and the turns that the scripted model takes on them. */
import type { ModelRun, Turn } from "../../tests/model/index.ts";

const CART = `/** Prices are whole cents. */
export function subtotal(items) {
  return items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}
`;

const CHECKOUT = `import { subtotal } from "./cart.js";

const SHIPPING = 495;

export function total(items) {
  return subtotal(items) + SHIPPING;
}
`;

const TEST_IMPORTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/checkout.js";
`;

const PACKAGE = {
  name: "shop",
  private: true,
  type: "module",
  scripts: { test: "node --test --test-reporter=spec" },
};

export const SHOP = {
  "README.md": "# Shop\n\nThe cart and checkout of a small shop. Run the tests with `npm test`.\n",
  ".factory.yaml": "merge: auto\nchecks: [ci]\nnotes: Prices are whole cents.\n",
  "package.json": `${JSON.stringify(PACKAGE, null, 2)}\n`,
  "src/cart.js": CART,
  "src/checkout.js": CHECKOUT,
  "test/checkout.test.js": `${TEST_IMPORTS}
test("the total is the goods and the shipping", () => {
  assert.equal(total([{ price: 1200, quantity: 2 }]), 2895);
});
`,
};

export const ISSUE = {
  title: "Accept discount codes at checkout",
  body: "WELCOME10 should take 10% off the goods, but not off shipping.",
};

const LOOK_UP = "  const percent = code ? PERCENT_OFF.get(code) : 0;";
const REFUSE_UNKNOWN = '  if (percent === undefined) throw new Error("Unknown discount code: " + code);';
const UNROUNDED = "  const discount = (goods * percent) / 100;";
const ROUNDED = "  const discount = Math.round((goods * percent) / 100);";

function checkoutWith(...lines: string[]): string {
  return `import { subtotal } from "./cart.js";

const SHIPPING = 495;
const PERCENT_OFF = new Map([["WELCOME10", 10]]);

export function total(items, code) {
  const goods = subtotal(items);
${lines.join("\n")}
  return goods - discount + SHIPPING;
}
`;
}

const DISCOUNT_TESTS = `${TEST_IMPORTS}
test("WELCOME10 takes 10% off the goods only", () => {
  assert.equal(total([{ price: 2000, quantity: 1 }], "WELCOME10"), 2295);
});

test("a discounted total is whole cents", () => {
  assert.equal(total([{ price: 1995, quantity: 1 }], "WELCOME10"), 2290);
});
`;

const UNKNOWN_CODE_TEST = `
test("an unknown code is refused", () => {
  assert.throws(() => total([], "WELCOME01"), /Unknown discount code/);
});
`;

function builds(commit: string, files: Turn["files"]): Turn {
  const body = "`total` takes an optional discount code. It applies to the goods, and not to shipping.";
  return {
    files,
    shell: `git add --all && git commit --quiet --message '${commit}'`,
    result: { outcome: "done", summary: `${commit}.`, title: ISSUE.title, body },
  };
}

export const FIRST_BUILD = builds(ISSUE.title, {
  "src/checkout.js": checkoutWith(LOOK_UP, UNROUNDED),
  "test/discount.test.js": DISCOUNT_TESTS,
});

export const REPAIR = builds("Round the discount to whole cents", {
  "src/checkout.js": checkoutWith(LOOK_UP, ROUNDED),
});

export const REWORK = builds("Refuse unknown discount codes", {
  "src/checkout.js": checkoutWith(LOOK_UP, REFUSE_UNKNOWN, ROUNDED),
  "test/discount.test.js": DISCOUNT_TESTS + UNKNOWN_CODE_TEST,
});

export const FIRST_REVIEW: Turn = {
  result: {
    verdict: "request-changes",
    summary: "The discount is right, but one case goes wrong.",
    findings: [
      {
        severity: "important",
        path: "src/checkout.js",
        line: checkoutWith(LOOK_UP).split("\n").indexOf(LOOK_UP) + 1,
        body: "A mistyped code makes the total NaN. Refuse it, and test that.",
      },
    ],
  },
};

export const SECOND_REVIEW: Turn = {
  result: { verdict: "approve", summary: "Unknown codes are now refused, with a test.", findings: [] },
};

/** The lines of `node --test` that say what failed, as Factory passed them to a builder. */
export function failureIn({ prompt }: ModelRun): string {
  const lines = prompt.match(/✖ .*(?= \([\d.]+ms\))|\S+ !== \S+/g) ?? [];
  return [...new Set(lines)].join("\n");
}
