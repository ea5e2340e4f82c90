shader_type spatial;
render_mode unshaded, shadows_disabled, depth_test_disabled, skip_vertex_transform;

varying float health;

void vertex() {
	int flags = int(INSTANCE_CUSTOM.z + 0.5);
	health = INSTANCE_CUSTOM.y;
	// It shows over the selected and the hurt, but not over what is remembered or over a deposit.
	bool is_shown = (flags & (4 | 128)) == 0 && ((flags & 1) != 0 || health < 0.995);
	float width = length(MODEL_MATRIX[0].xyz);
	float lift = 1.0 + 0.65 * width + ((flags & 32) != 0 ? 2.2 : 0.0);
	vec3 centre = (VIEW_MATRIX * (MODEL_MATRIX[3] + vec4(0.0, lift, 0.0, 0.0))).xyz;
	VERTEX = centre + (is_shown ? vec3(VERTEX.x * (0.25 + 0.6 * width), VERTEX.y * 0.16, 0.0) : vec3(0.0));
}

void fragment() {
	vec3 full = mix(vec3(0.92, 0.25, 0.2), vec3(0.45, 0.9, 0.35), smoothstep(0.2, 0.7, health));
	ALBEDO = UV.x < health && abs(UV.y - 0.5) < 0.32 ? full : vec3(0.05);
	ALPHA = 0.95;
}
