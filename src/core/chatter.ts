/** Tells thanks and applause from feedback without a model. In doubt, it is feedback. */

const PLEASANTRIES = new Set(
  `a ack acked agree agreed all amazing and approved awesome beautiful better brilliant catch cheers clean
  confirmed cool done excellent fair fine fix fixed fixing for good got great here i idea indeed is it
  its job lgtm like look looking looks lot love lovely makes many me much neat nice nicely noted now ok
  okay one perfect point quick really resolved sense sgtm ship so solution sounds super sweet thank thanks
  that thats the this thx to ty update very well work works wow you`.split(/\s+/),
);

/** One of these must appear, since "fix this" is made of harmless words too. */
const APPROVAL =
  /\b(ack|acked|agreed?|amazing|approved|awesome|beautiful|brilliant|cheers|confirmed|cool|done|excellent|fair|fine|fixed|good|got it|great|lgtm|i like|love|lovely|makes sense|much better|neat|nice|nicely|noted|ok|okay|perfect|resolved|sgtm|ship it|sweet|thanks?|thx|ty|works|wow)\b/;

/** A question, code, or a sign that says no without a word. */
const OBJECTION = /[?？؟`👎❌❓🚫⛔🛑😕]|:(-1|thumbsdown|x|question|no_entry\w{0,5}|stop_sign|confused):/u;

/** Praise for something, or thanks for something, as a whole clause. */
const COMPLIMENT =
  /(?<=^|[.,!;\n] {0,3})(?:(?:thanks?|thank you|thx)(?: so much| a lot)? for(?: [\w-]{1,30}){1,5}|(?:very |really )?(?:nice|neat|great|good|lovely|clever|elegant)(?: [\w-]{1,30}){1,2})(?= {0,3}(?:[.,!;\n]|$))/g;
const RESERVATION = /\b(?:but|though|except|however|if|to|not|please|now|start|try|attempt)\b/;

export function isChatter(text: string): boolean {
  const unquoted = text.replace(/^[ \t]*>.*$/gm, "");
  if (OBJECTION.test(unquoted)) return false;
  const said = unquoted
    .replace(/:[\w+-]{1,40}:|@[\w[\]-]+|\+1\b/g, "")
    .replace(/['’]/g, "")
    .toLowerCase();
  if (/(?<!the |quick |nice |good |great )\b(fix|update|clean) (it|this|that|the|all)\b/.test(said))
    return false;
  const words =
    said
      .replace(COMPLIMENT, (clause) => (RESERVATION.test(clause) ? clause : "thanks"))
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return (
    words.length === 0 || (words.every((word) => PLEASANTRIES.has(word)) && APPROVAL.test(words.join(" ")))
  );
}
