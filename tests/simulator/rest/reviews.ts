import { association, demandAuthorOr, write } from "../domain/access.ts";
import { findAccount } from "../domain/accounts.ts";
import { requestReview } from "../domain/pulls.ts";
import {
  commentsOf,
  createReview,
  dismissReview,
  editReview,
  submitReview,
  visibleTo,
} from "../domain/reviews.ts";
import { announce } from "../domain/timeline.ts";
import { userJson } from "../json/accounts.ts";
import { listedPullJson } from "../json/pulls.ts";
import { reviewCommentJson, reviewJson } from "../json/reviews.ts";
import type { Account } from "../state/model.ts";
import { Refusal, requiredText } from "../state/refusal.ts";
import { page } from "./lists.ts";
import { READ_PULLS, WRITE_PULLS } from "./pulls.ts";
import { byId, created, pullOf, type RepositoryCall, repositoryRoute } from "./route.ts";

const reviewsOf = (call: RepositoryCall) => pullOf(call).reviews.filter(visibleTo(call.viewer.account));
const reviewOf = (call: RepositoryCall) => byId(reviewsOf(call), call.param("review_id"));

function reviewersIn(call: RepositoryCall): Account[] {
  demandAuthorOr("triage", call.viewer, pullOf(call));
  return (call.body.reviewers ?? []).map((login: string) => {
    const account = findAccount(call.hub, login);
    if (account === pullOf(call).author)
      throw new Refusal(422, "Review cannot be requested from pull request author.");
    if (account && association(call.repository, account) !== "NONE") return account;
    throw new Refusal(422, "Reviews may only be requested from collaborators.");
  });
}

const REVIEW = "/pulls/{pull_number}/reviews/{review_id}";

export const reviewRoutes = [
  repositoryRoute("GET /pulls/{pull_number}/reviews", READ_PULLS, (call) =>
    page(call, reviewsOf(call), reviewJson),
  ),

  repositoryRoute("POST /pulls/{pull_number}/reviews", WRITE_PULLS, async (call) =>
    reviewJson(await createReview(pullOf(call), call.actor, call.body)),
  ),

  repositoryRoute(`GET ${REVIEW}`, READ_PULLS, (call) => reviewJson(reviewOf(call))),

  repositoryRoute(`PUT ${REVIEW}`, WRITE_PULLS, (call) => {
    const review = reviewOf(call);
    demandAuthorOr("write", call.viewer, review.pull, review.author);
    editReview(review, call.actor, call.body.body);
    return reviewJson(review);
  }),

  repositoryRoute(`GET ${REVIEW}/comments`, READ_PULLS, (call) =>
    // This route's schema has no null lines.
    page(call, commentsOf(reviewOf(call)), (comment) => {
      const { line, original_line, ...rest } = reviewCommentJson(comment);
      return { ...rest, line: line ?? undefined, original_line: original_line ?? undefined };
    }),
  ),

  repositoryRoute(`POST ${REVIEW}/events`, WRITE_PULLS, (call) => {
    submitReview(reviewOf(call), call.body.event, call.body.body);
    return reviewJson(reviewOf(call));
  }),

  repositoryRoute(`PUT ${REVIEW}/dismissals`, write("write", "pull_requests"), (call) => {
    dismissReview(
      reviewOf(call),
      call.actor,
      requiredText("PullRequestReview", "message", call.body.message),
    );
    return reviewJson(reviewOf(call));
  }),

  repositoryRoute("GET /pulls/{pull_number}/requested_reviewers", READ_PULLS, (call) => ({
    users: listedPullJson(pullOf(call)).requested_reviewers,
    teams: [],
  })),

  repositoryRoute("POST /pulls/{pull_number}/requested_reviewers", WRITE_PULLS, (call) => {
    for (const reviewer of reviewersIn(call)) requestReview(pullOf(call), call.actor, reviewer);
    return created(listedPullJson(pullOf(call)));
  }),

  repositoryRoute("DELETE /pulls/{pull_number}/requested_reviewers", WRITE_PULLS, (call) => {
    const pull = pullOf(call);
    const reviewers = reviewersIn(call);
    for (const request of pull.reviewRequests.filter(({ reviewer }) => reviewers.includes(reviewer))) {
      pull.reviewRequests = pull.reviewRequests.filter((other) => other !== request);
      announce(pull, call.actor, "review_request_removed", {
        requested_reviewer: userJson(call.hub, request.reviewer),
      });
    }
    return listedPullJson(pull);
  }),
];
