#include "recipe/config.h"

#include "base/files.h"
#include "base/yaml.h"
#include "log/log.h"

static const Field trusted_fields[] = {
    {FIELD(Trusted, repository, FIELD_TEXT), .required = true, .pattern = REPOSITORY_NAME,
     .expected = "OWNER/NAME"},
    {FIELD(Trusted, branches, FIELD_WORDS), .required = true, .pattern = REVISION_NAME,
     .expected = "a branch"},
    {0},
};
SCHEMA_DEFINE(Trusted, trusted, trusted_fields, 0);

static const Field config_fields[] = {
    {FIELD(Config, trust, FIELD_LIST), .schema = &trusted_schema},
    {FIELD(Config, container_engine, FIELD_TEXT), .pattern = "^(podman|docker)$",
     .expected = "podman or docker"},
    {FIELD(Config, variables, FIELD_WORDS), .pattern = "^[A-Za-z_]\\w*$",
     .expected = "a variable's name"},
    {0},
};
SCHEMA_DEFINE(Config, config, config_fields, 1);

Config *config_load(GError **error)
{
    g_autofree char *own = config_path("config.yaml");
    g_autofree char *shipped = shipped_path("config.yaml");
    return yaml_load(&config_schema, file_exists(own) ? own : shipped, error);
}
