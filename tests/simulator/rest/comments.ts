import { demand, demandAuthorOr, scopeOf, write } from "../domain/access.ts";
import { addComment, deleteComment, editComment } from "../domain/comments.ts";
import { commentJson } from "../json/issues.ts";
import { READ_ITEMS, WRITE_ITEMS } from "./issues.ts";
import { arrange, page } from "./lists.ts";
import { byId, created, itemOf, noContent, type RepositoryCall, repositoryRoute } from "./route.ts";

const allComments = ({ repository }: RepositoryCall) =>
  [...repository.items.values()].flatMap((item) => item.comments);

export const commentOf = (call: RepositoryCall) => byId(allComments(call), call.param("comment_id"));

function editableComment(call: RepositoryCall) {
  const comment = commentOf(call);
  demandAuthorOr("write", call.viewer, comment.item, comment.author);
  return comment;
}

export const commentRoutes = [
  repositoryRoute("GET /issues/comments", READ_ITEMS, (call) => {
    // GitHub ignores `direction` without `sort`.
    const query = call.query.sort ? call.query : { since: call.query.since };
    return page(call, arrange({ ...call, query }, allComments(call), "asc"), commentJson);
  }),

  repositoryRoute("GET /issues/comments/{comment_id}", READ_ITEMS, (call) => commentJson(commentOf(call))),

  repositoryRoute("PATCH /issues/comments/{comment_id}", WRITE_ITEMS, (call) => {
    const comment = editableComment(call);
    editComment(comment, call.actor, call.body.body);
    return commentJson(comment);
  }),

  repositoryRoute("DELETE /issues/comments/{comment_id}", WRITE_ITEMS, (call) => {
    deleteComment(editableComment(call), call.actor);
    return noContent();
  }),

  repositoryRoute("GET /issues/{issue_number}/comments", READ_ITEMS, (call) =>
    page(
      call,
      arrange({ ...call, query: { since: call.query.since } }, itemOf(call).comments, "asc"),
      commentJson,
    ),
  ),

  repositoryRoute("POST /issues/{issue_number}/comments", WRITE_ITEMS, (call) => {
    const item = itemOf(call);
    demand(call.viewer, call.repository, write("read", scopeOf(item)));
    return created(commentJson(addComment(item, call.actor, call.body.body)));
  }),
];
