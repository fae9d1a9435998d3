/* Its pool comes from team.c, built as a library. */
void use_pool(void);

int main(void) { use_pool(); }
