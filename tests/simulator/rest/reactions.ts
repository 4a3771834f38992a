import { read, write } from "../domain/access.ts";
import { react } from "../domain/comments.ts";
import { reactionJson } from "../json/issues.ts";
import type { Text } from "../state/model.ts";
import { commentOf } from "./comments.ts";
import { page } from "./lists.ts";
import { reviewCommentOf } from "./review-comments.ts";
import { Answer, byId, itemOf, noContent, type RepositoryCall, repositoryRoute } from "./route.ts";

function routesFor(path: string, scope: string, subjectOf: (call: RepositoryCall) => Text) {
  return [
    repositoryRoute(`GET ${path}/reactions`, read(scope), (call) => {
      const subject = subjectOf(call);
      const reactions = subject.reactions.filter(
        ({ content }) => content === (call.query.content ?? content),
      );
      return page(call, reactions, (reaction) => reactionJson(subject, reaction));
    }),

    repositoryRoute(`POST ${path}/reactions`, write("read", scope), (call) => {
      const subject = subjectOf(call);
      const before = subject.reactions.length;
      const reaction = react(subject, call.actor, call.body.content);
      return new Answer(subject.reactions.length > before ? 201 : 200, reactionJson(subject, reaction));
    }),

    repositoryRoute(`DELETE ${path}/reactions/{reaction_id}`, write("read", scope), (call) => {
      const subject = subjectOf(call);
      const own = subject.reactions.filter(({ author }) => author === call.actor);
      subject.reactions.splice(subject.reactions.indexOf(byId(own, call.param("reaction_id"))), 1);
      return noContent();
    }),
  ];
}

export const reactionRoutes = [
  ...routesFor("/issues/{issue_number}", "issues", itemOf),
  ...routesFor("/issues/comments/{comment_id}", "issues", commentOf),
  ...routesFor("/pulls/comments/{comment_id}", "pull_requests", reviewCommentOf),
];
