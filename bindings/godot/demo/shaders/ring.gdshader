shader_type spatial;
render_mode unshaded, shadows_disabled;

void vertex() {
	bool is_selected = (int(INSTANCE_CUSTOM.z + 0.5) & 1) != 0; // UNIT_SELECTED
	VERTEX = is_selected ? VERTEX + vec3(0.0, 0.03, 0.0) : vec3(0.0);
}

void fragment() {
	float radius = length(UV - 0.5) * 2.0;
	ALBEDO = vec3(0.95, 1.0, 0.85);
	ALPHA = smoothstep(1.0, 0.96, radius) * (0.12 + 0.88 * smoothstep(0.84, 0.88, radius));
}
