spamm_add_layer(ON sources)
