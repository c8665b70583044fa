// Adds Vitest's JSON reporter, and brings back the reporters that naming this one has replaced.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

export default class {
  async onInit(vitest) {
    const { root } = vitest.config;
    const load = (name, from) => import(pathToFileURL(createRequire(from).resolve(name)).href);
    const program = fs.realpathSync(process.argv[1]);
    const node = await load("vitest/node", program);
    const known = node.ReportersMap || (await load("vitest/reporters", program)).ReportersMap;

    const json = new known.json({});
    json.writeReport = async (text) => fs.writeFileSync(path.join(process.env.TRUEGREEN_REPORTS, "vitest.json"), text);
    const added = [json];

    if (vitest.reporters.length === 1) {
      const configured = [(vitest.vite || vitest.server).config.test?.reporters ?? []].flat();
      const standard = process.env.GITHUB_ACTIONS === "true" ? ["default", "github-actions"] : ["default"];
      for (const entry of configured.length ? configured : standard) {
        const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
        if (typeof name !== "string") {
          added.push(name);
          continue;
        }
        const module = name === "html" ? "@vitest/ui/reporter" : name.startsWith(".") ? path.resolve(root, name) : name;
        const imported = () => (vitest.import ? vitest.import(module) : vitest.runner.executeId(module));
        added.push(new (known[name] || (await imported()).default)(options));
      }
    }
    vitest.reporters.push(...added);
    await Promise.all(added.map((reporter) => reporter.onInit?.(vitest)));
  }
}
