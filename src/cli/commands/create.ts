import { spawnSync } from "node:child_process";
import { relative } from "node:path";
import type { Command } from "commander";
import { TickworkError } from "../../core/errors.ts";
import { DEFAULT_TEMPLATE, findTemplate, listTemplates } from "../../tools/create/templates.ts";

const DEFAULT_FOLDER = "my-game";

interface Choices {
  readonly folder?: string;
  readonly template?: string;
  readonly install?: boolean;
}

/** Adds `tickwork create`. */
export function addCreateCommand(program: Command): void {
  program
    .command("create")
    .description("make a new game from a template; in a terminal, it asks for what is left out")
    .argument("[dir]", "a new or empty folder")
    .option("-t, --template <name>", `what to start from (default: ${DEFAULT_TEMPLATE})`)
    .option("--install", "run npm install in it too")
    .addHelpText("after", () => {
      const lines = listTemplates().map(({ name, summary }) => `  ${name.padEnd(15)} ${summary}`);
      return ["\nTemplates:", ...lines].join("\n");
    })
    .action(async (dir: string | undefined, flags: Choices) => {
      const { createProject } = await import("../../tools/create/create-project.ts");
      const given = { ...flags, folder: dir };
      const isAsking = process.stdin.isTTY && process.stdout.isTTY && !(dir && flags.template);
      const { folder, template = DEFAULT_TEMPLATE, install } = isAsking ? await ask(given) : given;
      if (!folder) throw new TickworkError("no-folder", `Name a folder: tickwork create ${DEFAULT_FOLDER}`);
      await createProject(folder, findTemplate(template));
      console.log(`Made ${folder} from the ${template} template.`);
      if (install && spawnSync("npm install", { cwd: folder, shell: true, stdio: "inherit" }).status !== 0) {
        throw new TickworkError(
          "install-failed",
          `npm install failed. The project is whole: run it again in ${folder}.`,
        );
      }
      const isHere = relative(".", folder) === "";
      const steps = [!isHere && `cd ${quoted(folder)}`, !install && "npm install", "npm run dev"].filter(
        Boolean,
      );
      console.log(["To play it:", ...steps].join("\n  "));
    });
}

async function ask({ folder, template, install }: Choices): Promise<Choices> {
  const [prompts, { obstacleIn }] = await Promise.all([
    import("@clack/prompts"),
    import("../../tools/create/create-project.ts"),
  ]);
  const answer = async <Value>(asking: Promise<Value | symbol>): Promise<Value> => {
    const value = await asking;
    if (prompts.isCancel(value)) throw new TickworkError("cancelled", "Nothing was made.");
    return value as Value;
  };
  // A mistake in what was typed should not wait for the questions.
  if (template !== undefined) findTemplate(template);
  folder ??= await answer<string>(
    prompts.text({
      message: "Which folder should it go in?",
      placeholder: DEFAULT_FOLDER,
      defaultValue: DEFAULT_FOLDER,
      validate: (text) => obstacleIn(text || DEFAULT_FOLDER),
    }),
  );
  template ??= await answer<string>(
    prompts.select({
      message: "Which template?",
      options: listTemplates().map(({ name, summary }) => ({ value: name, hint: summary })),
    }),
  );
  install ??= await answer<boolean>(prompts.confirm({ message: "Run npm install now?" }));
  return { folder, template, install };
}

function quoted(path: string): string {
  if (/^[\w./-]+$/.test(path)) return path;
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
}
