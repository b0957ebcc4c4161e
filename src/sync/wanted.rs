//! What the repository should hold.

use std::collections::HashSet;

use super::block::{CODEX_BYTES, MarkedFile, framed};
use super::destination::{AGENTS, CLAUDE, Destination, GEMINI, SKILL_ROOTS, SkillFolder};
use super::instructions::{CODEX_OVERRIDE, InstructionFiles};
use super::layout::{self, ALSO_READ, BlockContents, HOW_TO_BEGIN};
use super::rules::Rule;
use super::run::SyncRun;
use crate::client::{Attempt, Resource, Row, SkillFiles};
use crate::entry::{EntryId, Kind, RelPath, quoted};

/// No id has a dot, so no rule can take this name.
const CLAUDE_IMPORT_RULE: &str = "design-mcp.import.md";

impl SyncRun {
    /// Fills `wanted`.
    pub fn gather(&mut self, rows: &[Row]) -> Attempt<()> {
        let (skills, documents): (Vec<&Row>, Vec<&Row>) =
            rows.iter().partition(|row| row.kind == Kind::Skill);
        let (skills, skills_on_server): (Vec<&Row>, Vec<&Row>) =
            skills.into_iter().partition(|row| row.id.is_skill_name());
        let rules = self.fetch_rules(&documents)?;
        let others = InstructionFiles::find(&self.repository);
        self.want_rules(&rules, &skills_on_server, &others);
        self.want_imports(&others);
        let mut served = self.server.skills()?;
        for Row { id, .. } in skills {
            self.want_skill(id, served.remove(id));
        }
        Ok(())
    }

    fn want_skill(&mut self, id: &EntryId, files: Option<SkillFiles>) {
        let Some(files) = files else {
            self.report.problem(format!(
                "left the skill {id} as it is: the server cannot serve it, and its log says why"
            ));
            self.wanted.unavailable.insert(id.clone());
            return;
        };
        let mut folded_paths = HashSet::new();
        for (path, resource) in files {
            let name = format!("{} of the skill {id}", quoted(&path));
            let Ok(path) = path.parse::<RelPath>() else {
                self.report
                    .problem(format!("left out {name}: it is not a file within a skill"));
                continue;
            };
            // Only names that work on every system are written.
            if let Some(why) = path.unportable() {
                self.report.notes.push(format!("left out {name}: {why}."));
            } else if !folded_paths.insert(path.folded()) {
                self.report.notes.push(format!(
                    "left out {name}: macOS and Windows take it for another of its files."
                ));
            } else {
                for root in SKILL_ROOTS {
                    let id = id.clone();
                    let place = Destination::Skill(SkillFolder { root, id }, path.clone());
                    self.want(place, resource.clone());
                }
            }
        }
    }

    fn want_rules(&mut self, rules: &[Rule], skills_on_server: &[&Row], others: &InstructionFiles) {
        // A lock file of an earlier release has no rules, and counts as missing.
        let is_first_run = self.saved.as_ref().is_none_or(|lock| lock.rules.is_none());
        // If the file cannot be used, `want` or the plan reports it.
        let place = self.repository.locate(&Destination::Block(AGENTS)).ok();
        let file = place.and_then(|place| self.repository.marked_file(&place).ok());
        let file = file.unwrap_or_default();
        let old_block = String::from_utf8_lossy(file.block.as_deref().unwrap_or_default());
        let hidden = others.hidden_from_opencode;
        self.wanted.newly_hidden = hidden.filter(|_| is_first_run);

        let block_contents = BlockContents {
            rules,
            skills_on_server,
            also_read: hidden.filter(|_| is_first_run || old_block.contains(ALSO_READ)),
            earlier_text: &file.text_before(),
        };
        let largest = others.largest_codex_sum.as_ref();
        let other_bytes = largest.map_or(0, |(bytes, _)| *bytes);
        let layout = block_contents.lay_out(file.room(other_bytes));
        self.want_text(Destination::Block(AGENTS), &layout.block);
        for (rule, has_file) in rules.iter().zip(layout.has_file) {
            if has_file {
                self.want_text(rule.place(), &rule.text);
            }
            if !rule.paths.is_empty() {
                let name = RelPath::trusted(format!("{}.md", rule.row.id));
                self.want_text(Destination::ClaudeRule(name), &layout::claude_rule(rule));
            }
            self.wanted.rules.push(rule.record(has_file));
        }

        self.note_what_codex_misses(&file, layout.block.as_bytes(), others);
        if rules.is_empty() {
            self.report.notes.push(HOW_TO_BEGIN.into());
        }
        for Row { id, .. } in skills_on_server {
            self.report.notes.push(format!(
                "{id} is not a legal name for a skill's folder, so {AGENTS} tells agents to load it from the server."
            ));
        }
    }

    fn note_what_codex_misses(
        &mut self,
        file: &MarkedFile,
        block: &[u8],
        others: &InstructionFiles,
    ) {
        let notes = &mut self.report.notes;
        if !self.repository.own_text(CODEX_OVERRIDE).trim().is_empty() {
            notes.push(format!(
                "Codex reads {CODEX_OVERRIDE} in place of {AGENTS}, so it does not get the rules. \
                 Remove that file, or tell Codex there to read {AGENTS}."
            ));
        }
        if !file.codex_reads(block) {
            notes.push(format!(
                "Codex reads only the first {CODEX_BYTES} bytes of {AGENTS}, and the block ends later. Move it up."
            ));
        }
        if let Some((bytes, folder)) = &others.largest_codex_sum
            && file.with_block(block).len() + bytes > CODEX_BYTES
        {
            let root = self.repository.root();
            let folder = folder.strip_prefix(root).unwrap_or(folder);
            notes.push(format!(
                "In {}, the {AGENTS} files add up to more than the {CODEX_BYTES} bytes that Codex reads, \
                 so it cuts the last. Shorten them.",
                folder.display()
            ));
        }
    }

    /// Leads Claude Code and Gemini CLI to `AGENTS.md`.
    fn want_imports(&mut self, others: &InstructionFiles) {
        // Claude Code reads the `AGENTS.md` files itself, but only while there is no `CLAUDE.md`.
        // The rule is for a colleague with a `CLAUDE.local.md`, and loads nothing twice.
        let has_others = others.largest_codex_sum.is_some()
            || !self.repository.own_text(".claude/AGENTS.md").is_empty();
        if has_others && self.repository.own_text(CLAUDE).trim().is_empty() {
            let place = Destination::ClaudeRule(RelPath::trusted(CLAUDE_IMPORT_RULE));
            self.want_text(place, "@../../AGENTS.md\n");
        } else {
            self.want_import(CLAUDE);
        }
        self.want_import(GEMINI);
    }

    /// Imports `AGENTS.md` in this file, unless the team's own text does.
    fn want_import(&mut self, name: &'static str) {
        let is_import = |line: &str| matches!(line.trim_end(), "@AGENTS.md" | "@./AGENTS.md");
        if !self.repository.own_text(name).lines().any(is_import) {
            self.want_text(Destination::Block(name), &framed("@AGENTS.md\n"));
        }
    }

    fn want_text(&mut self, place: Destination, text: &str) {
        let file = Resource {
            uri: String::new(),
            digest: self.contents.add(text.into()),
            size: text.len(),
            is_executable: false,
        };
        self.want(place, file);
    }

    /// Where links make two places one, the first wins: a `CLAUDE.md` that is `AGENTS.md` gets the rules.
    fn want(&mut self, place: Destination, file: Resource) {
        match self.repository.locate(&place) {
            Ok(real) => {
                self.wanted.files.entry(real).or_insert(file);
            }
            Err(why) => self.report.problem(why),
        }
    }
}
