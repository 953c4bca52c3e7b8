#include "unit.h"

#include "analysis/credential.h"

static void expect_pairs(const char *const pairs[][2], size_t count, bool expected)
{
    for (size_t i = 0; i < count; i++)
        if (credential_is_pair(pairs[i][0], pairs[i][1]) != expected)
            fail_msg("%s=%s", pairs[i][0], pairs[i][1]);
}

TEST(credentials_are_found)
{
    static const char *const pairs[][2] = {
        {"OPENAI_API_KEY", "made-up-0123456789"},
        {"dbPassword", "made-up"},
        {"PGPASSWORD", "made-up"},
        {"AWS_SECRET_ACCESS_KEY", "made/up+0123456789"},
        {"--client-secret", "made-up-0123456789"},
        {"DATABASE_URL", "postgres://app:made-up@db/app"},
        {"HOOK", "https://example.com/hook?token=made-up-0123456789"},
        {"", "curl -H 'Authorization: Bearer made-up-0123456789' example.com"},
        {"", "export GITHUB_TOKEN=made-up-0123456789; run"},
        {"SETTINGS", "{\"api_key\": \"made-up-0123456789\"}"},
        {"ANYTHING", SA_MASK},
    };
    expect_pairs(pairs, SA_COUNT(pairs), true);
}

TEST(settings_paths_and_references_are_not)
{
    static const char *const pairs[][2] = {
        {"MAX_TOKENS", "4096"},
        {"TOKENIZER", "cl100k_base"},
        {"API_KEY_FILE", "/etc/keys/api"},
        {"TOKEN_URL", "https://example.com/oauth/token"},
        {"SECRET_NAME", "model-keys"},
        {"API_KEY", "$(FROM_A_SECRET)"},
        {"API_KEY", ""},
        {"REQUIRE_PASSWORD", "true"},
        {"DATABASE_URL", "postgres://app:$(PASSWORD)@db/app"},
        {"", "curl -H \"Authorization: Bearer $TOKEN\" example.com"},
    };
    expect_pairs(pairs, SA_COUNT(pairs), false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_are_found),
        cmocka_unit_test(settings_paths_and_references_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
