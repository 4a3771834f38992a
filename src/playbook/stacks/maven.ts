import { hasAny, type Stack } from "./stack.ts";

// Maven ignores the proxy variables, so `setup` copies them into its settings, where an agent's own
// calls find them too. Settings that are already there are left alone.
const SETTINGS = '"$HOME/.m2/settings.xml"';
const PROXY = "<proxies><proxy><protocol>https</protocol><host>%s</host><port>%s</port></proxy></proxies>";
const HOST_AND_PORT = `$(echo "$HTTPS_PROXY" | sed 's|.*//||; s|/$||; s|:| |')`;
const USE_PROXY =
  `if [ -n "$HTTPS_PROXY" ] && [ ! -e ${SETTINGS} ]; then mkdir -p "$HOME/.m2" && ` +
  `printf '<settings>${PROXY}</settings>' ${HOST_AND_PORT} > ${SETTINGS}; fi`;

export const maven: Stack = {
  name: "maven",
  registries: ["repo.maven.apache.org", "repo1.maven.org"],
  async detect(files) {
    if (!hasAny(files, "pom.xml")) return undefined;
    // Through sh, because a wrapper committed from Windows is not executable.
    const mvn = `${hasAny(files, "mvnw") && hasAny(files, ".mvn") ? "sh ./mvnw" : "mvn"} -B -ntp`;
    // It cannot resolve every project, such as one whose modules depend on each other. The build fetches the rest.
    const setup = `${USE_PROXY} && { ${mvn} -q dependency:go-offline || true; }`;
    return { setup, build: `${mvn} -DskipTests package`, test: `${mvn} test` };
  },
};
