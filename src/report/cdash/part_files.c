/* Notes.xml and Upload.xml. */
#include "report/cdash/excerpt.h"

static void write_note(struct dashboard *dashboard, const char *name, struct excerpt *text) {
    struct xml *xml = &dashboard->xml;
    xml_tag(xml, "Note", ">\n", "Name", dashboard_fit(dashboard, name), NULL);
    xml_number(xml, "Time", dashboard->started);
    part_date(xml, "DateTime", dashboard->started);
    excerpt_finish(text, xml, "Text", false);
    xml_print(xml, "</Note>\n");
}

static const char *describe_memory(struct arena *arena, const struct stage *stage) {
    const char *text = arena_format(arena, "%s: the machine's memory use peaked at %s", stage->name,
                                    number_size(stage->machine_memory).text);
    if (!stage->memory_kills) {
        return text;
    }
    return arena_format(arena, "%s; processes killed for lack of memory: %zu", text,
                        stage->memory_kills);
}

/** What tare itself has to say, for which CDash has no other place. */
static string_list gather_remarks(struct dashboard *dashboard) {
    struct arena *arena = dashboard->arena;
    string_list lines = {0};
    for (size_t i = 0; i < dashboard->recording->events.count; i++) {
        const struct event *event = &dashboard->recording->events.items[i];
        if (event->kind == EVENT_NOTE) {
            LIST_PUSH(arena, &lines, cdash_hide_secrets(arena, event->text));
        }
    }
    for (size_t i = 0; i < dashboard->run->stages.count; i++) {
        const struct stage *stage = dashboard->run->stages.items[i];
        if (stage->machine_memory && stage->kind != STAGE_SUBMIT) {
            LIST_PUSH(arena, &lines, describe_memory(arena, stage));
        }
    }
    strings_extend(arena, &lines, dashboard->remarks);
    return lines;
}

void part_write_notes(struct dashboard *dashboard) {
    attachment_list files = content_distinct_files(dashboard, ATTACHMENT_NOTE);
    string_list remarks = gather_remarks(dashboard);
    if (!files.count && !remarks.count) {
        return;
    }
    struct excerpt text;
    part_begin_site(dashboard, "Notes.xml", "Notes", NULL);
    for (size_t i = 0; i < files.count; i++) {
        excerpt_start(&text, EXCERPT_LARGEST);
        excerpt_add_file(&text, dashboard, &files.items[i]);
        write_note(dashboard, files.items[i].name, &text);
    }
    if (remarks.count) {
        excerpt_start(&text, EXCERPT_LARGEST);
        excerpt_add(&text, slice_of(strings_join(dashboard->arena, remarks, "\n")));
        write_note(dashboard, "tare", &text);
    }
    part_end_site(dashboard);
}

void part_write_upload(struct dashboard *dashboard) {
    struct xml *xml = &dashboard->xml;
    attachment_list files = content_distinct_files(dashboard, ATTACHMENT_UPLOAD);
    if (!files.count) {
        return;
    }
    part_begin_site(dashboard, "Upload.xml", "Upload", NULL);
    for (size_t i = 0; i < files.count; i++) {
        xml_tag(xml, "File", ">\n<Content encoding=\"base64\">", "filename",
                dashboard_fit(dashboard, files.items[i].name), NULL);
        content_write_file(dashboard, &files.items[i]);
        xml_print(xml, "</Content>\n</File>\n");
    }
    part_end_site(dashboard);
}
