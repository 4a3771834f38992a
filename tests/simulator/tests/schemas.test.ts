import { expect } from "vitest";
import { restRoutes } from "../rest/index.ts";
import { route } from "../rest/route.ts";
import { operationOf, payloadProblem, replyProblem } from "../server/schemas.ts";
import { test } from "./fixture.ts";

test("every route is one that GitHub describes", () => {
  expect(restRoutes.filter((one) => !one.undocumented && !operationOf(one))).toEqual([]);
});

test("a reply or payload that lacks a field is caught", () => {
  expect(
    replyProblem(
      route("GET /app", () => {}),
      200,
      { id: 1 },
    ),
  ).toContain("required");
  expect(payloadProblem("issues", { action: "opened" })).toContain("required");
});

test("a malformed request and an unknown route are violations", async ({ github }) => {
  expect((await github.app.request("POST", "issues", { body: "No title" })).status).toBe(422);
  expect((await github.app.request("GET", "issues?state=shut")).status).toBe(422);
  expect((await github.app.request("GET", "milestones")).status).toBe(404);
  expect(github.violations.splice(0)).toEqual(
    ["title", "state", "not simulated"].map((word) => expect.stringContaining(word)),
  );
});
