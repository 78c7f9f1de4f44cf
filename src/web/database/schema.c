/* The databases of every origin, with their object stores and indexes. */
#include "web/database/database.h"
#include "web/url/url_text.h"

static void free_databases(JSContext *ctx, void *state) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    GYRE_EACH (gyre_database *, each, (gyre_databases *)state) {
        gyre_database *database = *each;
        GYRE_EACH (gyre_db_part *, part, &database->all_parts) {
            gyre_text_free(&(*part)->name);
            gyre_text_free(&(*part)->path.text);
            GYRE_VECTOR_FREE(allocator, &(*part)->parts);
            gyre_release(allocator, *part);
        }
        GYRE_EACH (gyre_table *, table, &database->all_tables) {
            gyre_table_empty(allocator, *table);
            gyre_release(allocator, *table);
        }
        GYRE_VECTOR_FREE(allocator, &database->all_parts);
        GYRE_VECTOR_FREE(allocator, &database->all_tables);
        gyre_release(allocator, database->origin);
        gyre_release(allocator, database);
    }
    GYRE_VECTOR_FREE(allocator, (gyre_databases *)state);
}

gyre_databases *gyre_db_all(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_databases), NULL, free_databases};
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    return gyre_js_shared_state(ctx, &type);
}

gyre_database *gyre_db_named(JSContext *ctx, const gyre_key *name) {
    gyre_databases *all = gyre_db_all(ctx);
    const char *origin = gyre_web_origin(ctx);
    GYRE_EACH (gyre_database *, each, all)
        if (!gyre_key_order(&(*each)->schema->name, name) && !strcmp((*each)->origin, origin))
            return *each;
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    gyre_database *database = gyre_allocate(allocator, sizeof *database);
    *database = (gyre_database){allocator, gyre_copy_text(allocator, origin, strlen(origin))};
    database->schema = gyre_db_copy_part(database, &(gyre_db_part){*name});
    GYRE_PUSH(allocator, all, database);
    return database;
}

gyre_db_part *gyre_db_copy_part(gyre_database *database, const gyre_db_part *part) {
    gyre_allocator *allocator = database->allocator;
    gyre_db_part *copy = gyre_allocate(allocator, sizeof *copy);
    *copy = *part;
    copy->name = copy->path.text = (gyre_text){allocator};
    gyre_text_add(&copy->name, part->name.bytes, part->name.length);
    gyre_text_add(&copy->path.text, part->path.text.bytes, part->path.text.length);
    memset(&copy->parts, 0, sizeof copy->parts);
    GYRE_EACH (gyre_db_part *, inner, &part->parts) {
        gyre_db_part *inner_copy = gyre_db_copy_part(database, *inner);
        GYRE_PUSH(allocator, &copy->parts, inner_copy);
    }
    GYRE_PUSH(allocator, &database->all_parts, copy);
    return copy;
}

/* Where a part of that name is, or would go. */
static size_t place_of(const gyre_db_part *owner, const gyre_key *name) {
    size_t low = 0, high = owner->parts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (gyre_key_order(&owner->parts.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gyre_db_part *gyre_db_find_part(const gyre_db_part *owner, const gyre_key *name) {
    size_t at = place_of(owner, name);
    if (at == owner->parts.count) return NULL;
    return gyre_key_order(&owner->parts.items[at]->name, name) ? NULL : owner->parts.items[at];
}

void gyre_db_list_part(gyre_db_part *owner, gyre_db_part *part) {
    size_t at = place_of(owner, &part->name);
    GYRE_PUSH(part->name.allocator, &owner->parts, part);
    for (size_t i = owner->parts.count - 1; i > at; i--)
        owner->parts.items[i] = owner->parts.items[i - 1];
    owner->parts.items[at] = part;
}

static void unlist(gyre_db_part *owner, const gyre_db_part *part) {
    for (size_t i = place_of(owner, &part->name) + 1; i < owner->parts.count; i++)
        owner->parts.items[i - 1] = owner->parts.items[i];
    owner->parts.count--;
}

gyre_db_part *gyre_db_add_part(gyre_database *database, gyre_db_part *owner,
                               const gyre_db_part *model) {
    gyre_db_part *part = gyre_db_copy_part(database, model);
    part->table = gyre_allocate(database->allocator, sizeof *part->table);
    GYRE_PUSH(database->allocator, &database->all_tables, part->table);
    gyre_db_list_part(owner, part);
    return part;
}

void gyre_db_rename_part(gyre_db_part *owner, gyre_db_part *part, const gyre_key *name) {
    unlist(owner, part);
    gyre_text_truncate(&part->name, 0);
    gyre_text_add(&part->name, name->bytes, name->length);
    gyre_db_list_part(owner, part);
}

void gyre_db_delete_part(gyre_db_part *owner, gyre_db_part *part) {
    if (owner) unlist(owner, part);
    part->is_deleted = true;
    GYRE_EACH (gyre_db_part *, index, &part->parts) (*index)->is_deleted = true;
    part->parts.count = 0;
}

gyre_db_part *gyre_db_part_with_table(const gyre_db_part *schema, const gyre_table *table) {
    GYRE_EACH (gyre_db_part *, part, &schema->parts) {
        gyre_db_part *found =
            (*part)->table == table ? *part : gyre_db_part_with_table(*part, table);
        if (found) return found;
    }
    return NULL;
}

void gyre_db_commit_schema(gyre_database *database, gyre_db_part *schema) {
    if (!schema) schema = gyre_db_copy_part(database, &(gyre_db_part){database->schema->name});
    database->schema = schema;
    GYRE_EACH (gyre_table *, table, &database->all_tables)
        if ((*table)->root && !gyre_db_part_with_table(schema, *table))
            gyre_table_empty(database->allocator, *table);
}
