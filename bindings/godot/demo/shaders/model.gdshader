shader_type spatial;
render_mode specular_disabled;
#include "fog.gdshaderinc"

// For a portrait, which is not on the map.
uniform bool is_portrait = false;
uniform vec3 portrait_color : source_color;

varying vec3 paint;

void vertex() {
	// UV and UV2 hold a part's own color, and whether it takes the player's instead.
	int flags = int(INSTANCE_CUSTOM.z + 0.5);
	paint = mix(vec3(UV, UV2.x), is_portrait ? portrait_color : COLOR.rgb, UV2.y);
	if (!is_portrait) {
		float phase = INSTANCE_CUSTOM.w;
		if ((flags & 2) != 0) { // UNIT_UNFINISHED
			VERTEX.y *= 0.1 + 0.9 * INSTANCE_CUSTOM.y;
			paint = mix(paint, vec3(0.8, 0.66, 0.42), 0.6);
		}
		if ((flags & 8) != 0) { // UNIT_CLOAKED
			paint = mix(paint, vec3(0.6, 0.85, 0.95), 0.6);
		}
		if ((flags & 32) != 0) { // UNIT_FLYING
			VERTEX.y += 2.2 / length(MODEL_MATRIX[1].xyz) + 0.05 * sin(TIME * 2.0 + phase);
		} else if ((flags & 16) != 0) { // UNIT_MOVING
			VERTEX.z += VERTEX.y * 0.07 * sin(TIME * 9.0 + phase);
			VERTEX.y += 0.07 * abs(sin(TIME * 9.0 + phase));
		}
		paint = fogged(paint, sight_at(MODEL_MATRIX[3].xz));
	}
}

void fragment() {
	ALBEDO = paint;
}
