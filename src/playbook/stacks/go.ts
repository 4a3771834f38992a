import { hasAny, type Stack, textOf } from "./stack.ts";

export const go: Stack = {
  name: "go",
  registries: ["proxy.golang.org", "sum.golang.org"],
  async detect(files) {
    if (!hasAny(files, "go.mod")) return undefined;
    const requires = /^[ \t]*require\b/m.test(await textOf(files, "go.mod"));
    return {
      setup: requires && !hasAny(files, "vendor") && "go mod download",
      lint: "go vet ./...",
      // Without -o, building a lone main package leaves its binary in the checkout.
      build: "go build -o /dev/null ./...",
      test: "go test ./...",
    };
  },
};
