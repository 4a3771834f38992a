import { hasAny, type Stack } from "./stack.ts";

// Java takes its home from the password file, where a sandbox's user may be missing, and ignores the
// proxy variables. So both are handed over: the proxy in a settings file that `setup` writes.
const SETTINGS = '"$HOME/.factory/maven.xml"';
const PROXY = "<proxies><proxy><protocol>https</protocol><host>%s</host><port>%s</port></proxy></proxies>";
const WRITE_SETTINGS = [
  'mkdir -p "$HOME/.factory"',
  `proxy=$(printf %s "$HTTPS_PROXY" | sed 's|.*//||; s|/$||; s|:| |')`,
  `if [ -n "$proxy" ]; then printf '<settings>${PROXY}</settings>' $proxy; else echo '<settings/>'; fi > ${SETTINGS}`,
].join(" && ");

export const maven: Stack = {
  name: "maven",
  registries: ["repo.maven.apache.org", "repo1.maven.org"],
  async detect(files) {
    if (!hasAny(files, "pom.xml")) return undefined;
    // Through sh, because a wrapper committed from Windows is not executable.
    const program = hasAny(files, "mvnw") && hasAny(files, ".mvn") ? "sh ./mvnw" : "mvn";
    const mvn = `${program} -B -ntp -gs ${SETTINGS} -Dmaven.repo.local="$HOME/.m2/repository"`;
    return { setup: WRITE_SETTINGS, build: `${mvn} -DskipTests package`, test: `${mvn} test` };
  },
};
