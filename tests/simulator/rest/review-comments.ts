import { demandAuthorOr } from "../domain/access.ts";
import { pullsOf } from "../domain/issues.ts";
import {
  commentsOf,
  createReview,
  deleteReviewComment,
  editReviewComment,
  reply,
  reviewCommentsOf,
  visibleTo,
} from "../domain/reviews.ts";
import { reviewCommentJson } from "../json/reviews.ts";
import type { Pull } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { arrange, page } from "./lists.ts";
import { READ_PULLS, WRITE_PULLS } from "./pulls.ts";
import { byId, created, noContent, pullOf, type RepositoryCall, repositoryRoute } from "./route.ts";

function commentsIn({ viewer, repository }: RepositoryCall, pulls: Pull[] = pullsOf(repository)) {
  return pulls.flatMap(reviewCommentsOf).filter(visibleTo(viewer.account));
}

export const reviewCommentOf = (call: RepositoryCall) => byId(commentsIn(call), call.param("comment_id"));

function editableComment(call: RepositoryCall) {
  const comment = reviewCommentOf(call);
  demandAuthorOr("write", call.viewer, comment.thread.pull, comment.author);
  return comment;
}

function replyTo(call: RepositoryCall, id: string) {
  const { thread } = byId(commentsIn(call, [pullOf(call)]), id);
  return created(reviewCommentJson(reply(thread, call.actor, call.body.body)));
}

export const reviewCommentRoutes = [
  repositoryRoute("GET /pulls/comments", READ_PULLS, (call) =>
    page(call, arrange(call, commentsIn(call), "asc"), reviewCommentJson),
  ),

  repositoryRoute("GET /pulls/comments/{comment_id}", READ_PULLS, (call) =>
    reviewCommentJson(reviewCommentOf(call)),
  ),

  repositoryRoute("PATCH /pulls/comments/{comment_id}", WRITE_PULLS, (call) => {
    const comment = editableComment(call);
    editReviewComment(comment, call.actor, call.body.body);
    return reviewCommentJson(comment);
  }),

  repositoryRoute("DELETE /pulls/comments/{comment_id}", WRITE_PULLS, (call) => {
    deleteReviewComment(editableComment(call), call.actor);
    return noContent();
  }),

  repositoryRoute("GET /pulls/{pull_number}/comments", READ_PULLS, (call) =>
    page(call, arrange(call, commentsIn(call, [pullOf(call)]), "asc"), reviewCommentJson),
  ),

  repositoryRoute("POST /pulls/{pull_number}/comments", WRITE_PULLS, async (call) => {
    const { actor, body } = call;
    if (body.in_reply_to) return replyTo(call, body.in_reply_to);
    const review = await createReview(pullOf(call), actor, {
      event: "COMMENT",
      commit_id: body.commit_id,
      comments: [body],
    });
    return created(reviewCommentJson(found(commentsOf(review)[0])));
  }),

  repositoryRoute("POST /pulls/{pull_number}/comments/{comment_id}/replies", WRITE_PULLS, (call) =>
    replyTo(call, call.param("comment_id")),
  ),
];
